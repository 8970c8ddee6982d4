import { h } from "../../shared/dom";
import { number, signed } from "../../shared/format";
import { type Palette, rgba } from "../../shared/theme";
import type { Legend } from "../protocol";

const GREY = 255;
const FADED = 0.14;
const tables = new WeakMap<Palette, Partial<Record<Legend["scheme"], Uint8ClampedArray>>>();

/** RGBA for each of the 256 codes, then for the same codes faded towards the background. */
export function colourTable(palette: Palette, scheme: Legend["scheme"]): Uint8ClampedArray {
  const known = tables.get(palette) ?? {};
  tables.set(palette, known);
  known[scheme] ??= buildTable(palette, scheme);
  return known[scheme];
}

export function legend(palette: Palette, shown: Legend): HTMLElement[] {
  if (shown.scheme === "classes") {
    const swatches = shown.names.map((name, code) =>
      h(
        "span",
        { class: "ck-swatch ck-clip" },
        h("i", { style: `background: ${palette.classes[code]}` }),
        name,
      ),
    );
    return [...swatches, h("span", {}, shown.note)];
  }
  const [low, high] = shown.ends.map(shown.scheme === "diverging" ? signed : number);
  const background = `linear-gradient(to right, ${palette[shown.scheme].join()})`;
  return [
    h("span", { class: "ck-ramp", style: `background: ${background}` }),
    h("span", {}, `${low} ${shown.words[0]}`),
    h("span", { class: "ck-push" }, `${shown.words[1]} ${high}`),
  ];
}

function buildTable(palette: Palette, scheme: Legend["scheme"]): Uint8ClampedArray {
  const stops = palette[scheme].map(rgba);
  const [grey, paper] = [rgba(palette.dot), rgba(palette.paper)];
  const table = new Uint8ClampedArray(2 * 256 * 4);
  for (let code = 0; code <= GREY; code++) {
    const place = scheme === "classes" ? code : (code / (GREY - 1)) * (stops.length - 1);
    const [below, above] = [stops[Math.floor(place)], stops[Math.ceil(place)]];
    const colour = code < GREY && below && above ? mix(below, above, place % 1) : grey;
    table.set(colour, 4 * code);
    table.set(mix(paper, colour, FADED), 4 * (256 + code));
  }
  return table;
}

function mix(from: Uint8ClampedArray, to: Uint8ClampedArray, share: number): Uint8ClampedArray {
  return from.map((value, channel) => value + share * ((to[channel] as number) - value));
}
