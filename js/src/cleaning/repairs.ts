import { h } from "../shared/dom";
import type { Piece, Repair } from "./protocol";

/** A cell's old value, an arrow, and its new one. What differs between them is marked. */
export function repair({ old, new: next, drops }: Repair): [HTMLElement, HTMLElement, HTMLElement] {
  return [
    drops ? word(old[0]?.[0] ?? "") : value("del", old),
    h("span", { class: "ck-arrow" }, "→"),
    drops ? word("drop the row") : value("ins", next),
  ];
}

/** Brings the chosen line into its list's view. `scrollIntoView` would move the notebook too. */
export function reveal(list: HTMLElement, line: HTMLElement | null): void {
  if (!line) return;
  const margin = line.offsetHeight; // so that the next line shows
  const highest = line.offsetTop - margin;
  const lowest = line.offsetTop + line.offsetHeight + margin - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), highest);
}

function value(tag: "del" | "ins", pieces: Piece[]): HTMLElement {
  if (pieces.length === 0) return word("missing");
  const title = pieces.map(([text]) => text).join("");
  const parts = pieces.map(([text, differs]) => (differs ? h(tag, {}, text) : text));
  return h("span", { class: "ck-cell-value", title }, ...parts);
}

/** Our word in a value's place, which must not pass for one. */
function word(text: string): HTMLElement {
  return h("span", { class: "ck-cell-value ck-no-value" }, text);
}
