import { h } from "../../shared/dom";
import type { Palette } from "../../shared/theme";
import type { Legend, Ramp } from "../protocol";

const MOST_LETTERS_FOR_ALL_TICKS = 8;
const MOST_LETTERS_FOR_THREE_TICKS = 19;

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
function ramp(colours: string[], { ticks, words, note }: Ramp): HTMLElement[] {
  const [from = 0, to = 1] = ticks.length > 1 ? [ticks[0]?.[0], ticks.at(-1)?.[0]] : [];
  const along = (place: number) => (100 * (place - from)) / (to - from);
  const stops = colours.map((colour, index) => `${colour} ${along(index / (colours.length - 1))}%`);
  const longest = Math.max(...ticks.map(([, text]) => text.length));
  const labels = ticks.flatMap(([place, text]) => {
    const most = place === 0.5 ? MOST_LETTERS_FOR_THREE_TICKS : MOST_LETTERS_FOR_ALL_TICKS;
    if (longest > most && place !== from && place !== to) return [];
    const shift = place === from ? 0 : place === to ? -100 : -50;
    return h("span", { style: `left: ${along(place)}%; translate: ${shift}%` }, text);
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
