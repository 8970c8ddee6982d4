import { type Palette, rgba } from "../../shared/theme";
import type { Legend } from "../protocol";

const GREY = 255;
export const [UNLIT, OUTLINE] = [256, 257];
/** How much of the grey an unlit row keeps. */
const FADED = 0.5;
const tables = new WeakMap<Palette, Partial<Record<Legend["scheme"], Uint8ClampedArray>>>();

/** RGBA for each of the 256 codes, and then for UNLIT and OUTLINE. */
export function colourTable(palette: Palette, scheme: Legend["scheme"]): Uint8ClampedArray {
  const known = tables.get(palette) ?? {};
  tables.set(palette, known);
  known[scheme] ??= buildTable(palette, scheme);
  return known[scheme];
}

function buildTable(palette: Palette, scheme: Legend["scheme"]): Uint8ClampedArray {
  const stops = palette[scheme].map(rgba);
  const [grey, paper] = [rgba(palette.dot), rgba(palette.paper)];
  const table = new Uint8ClampedArray(4 * (OUTLINE + 1));
  for (let code = 0; code <= GREY; code++) {
    const place = scheme === "classes" ? code : (code / (GREY - 1)) * (stops.length - 1);
    const [below, above] = [stops[Math.floor(place)], stops[Math.ceil(place)]];
    const colour = code < GREY && below && above ? mix(below, above, place % 1) : grey;
    table.set(colour, 4 * code);
  }
  table.set(mix(paper, grey, FADED), 4 * UNLIT);
  table.set(rgba(palette.muted), 4 * OUTLINE);
  return table;
}

function mix(from: Uint8ClampedArray, to: Uint8ClampedArray, share: number): Uint8ClampedArray {
  return from.map((value, channel) => value + share * ((to[channel] as number) - value));
}
