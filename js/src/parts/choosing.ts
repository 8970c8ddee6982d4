import { latest } from "../shared/channel";
import type { MapHost } from "./protocol";

const CHOSEN = "ck-choose";

/** Makes a sample the chosen one, and then tells whatever explains it. */
export async function choose(host: MapHost, sample: { row: number } | { position: number }) {
  const reply = await ("row" in sample
    ? host.python.send("choose", sample, latest)
    : host.python.send("focus", sample, latest));
  if (reply !== undefined) host.root.dispatchEvent(new Event(CHOSEN));
}

/** After each choice made in this view, calls `turn` and brings the answer into sight. */
export function answerChoices(host: MapHost, answer: HTMLElement, turn: () => void): void {
  host.root.addEventListener(CHOSEN, () => {
    turn();
    bringIntoSight(answer);
  });
}

/** Calls `shown` once each "Show rows" that was pressed in this view has been answered. */
export function afterShowRows(python: EventTarget, shown: () => void): void {
  python.addEventListener("gesture", (event) => {
    if ((event as CustomEvent).detail !== "show_rows") return;
    python.addEventListener("reply", () => requestAnimationFrame(shown), { once: true });
  });
}

export function bringIntoSight(element: Element): void {
  element.scrollIntoView({ block: "nearest", behavior: prefersStillness() ? "instant" : "smooth" });
}

export function prefersStillness(): boolean {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}
