import { button, enable, h } from "../shared/dom";
import { count } from "../shared/format";
import type { Paging } from "./protocol";

/** Which of the entries are shown, if there are several pages. With `turn`, buttons too. */
export function pageButtons(
  { count: total, page, size }: Paging,
  turn: ((page: number) => void) | false,
): HTMLElement[] {
  if (total <= size) return [];
  const last = Math.min((page + 1) * size, total);
  const span = `${count(page * size + 1)}–${count(last)} of ${count(total)}`;
  const turner = (label: string, to: number) =>
    turn ? [smallButton(label, () => turn(to), to >= 0 && to * size < total)] : [];
  return [
    h("span", { class: "ck-muted" }, span),
    ...turner("Previous", page - 1),
    ...turner("Next", page + 1),
  ];
}

export function smallButton(label: string, press: () => void, enabled = true): HTMLElement {
  const element = button(label, press, { class: "ck-button ck-small", "data-key": label });
  enable(element, enabled);
  return element;
}
