import { h } from "../../shared/dom";
import { number, signed } from "../../shared/format";
import type { Palette } from "../../shared/theme";
import type { Legend, Ramp } from "../protocol";

const MOST_LETTERS_FOR_ALL_TICKS = 10;

export function legend(palette: Palette, shown: Legend): HTMLElement[] {
  if (shown.scheme !== "classes") return ramp(palette[shown.scheme], shown);
  const swatches = shown.names.map((name, code) =>
    h(
      "span",
      { class: "ck-swatch ck-clip", title: name },
      h("i", { style: `background: ${palette.classes[code]}` }),
      name,
    ),
  );
  return [...swatches, h("span", {}, shown.note)];
}

/** The part of the scheme that is in use, with each value under its own colour. */
function ramp(colours: string[], { scheme, ticks, words, note }: Ramp): HTMLElement[] {
  const [from = 0, to = 1] = ticks.length > 1 ? [ticks[0]?.[0], ticks.at(-1)?.[0]] : [];
  const along = (place: number) => (100 * (place - from)) / (to - from);
  const stops = colours.map((colour, index) => `${colour} ${along(index / (colours.length - 1))}%`);
  const format = scheme === "diverging" ? signed : number;
  const texts = ticks.map(([, value]) => (typeof value === "string" ? value : format(value)));
  const crowded = texts.some((text) => text.length > MOST_LETTERS_FOR_ALL_TICKS);
  const labels = ticks.flatMap(([place], index) => {
    if (crowded && ![from, 0.5, to].includes(place)) return [];
    const shift = place === from ? 0 : place === to ? -100 : -50;
    return h("span", { style: `left: ${along(place)}%; translate: ${shift}%` }, texts[index]);
  });
  return [
    h(
      "span",
      { class: "ck-ramp" },
      h("i", { style: `background: linear-gradient(to right, ${stops.join()})` }),
      ...labels,
    ),
    h("span", {}, from < 0.5 && words[0], note),
    h("span", { class: "ck-push" }, to > 0.5 && words[1]),
  ];
}
