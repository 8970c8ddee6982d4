import { latest } from "../../shared/channel";
import { button, enable, h } from "../../shared/dom";
import type { StepHost } from "../protocol";
import { timeline } from "./timeline";

const PLAY_PAUSE_MS = 550;

/** Merges clicks that wait into one request. */
export const more = (waiting: { count: number }) => ({ count: waiting.count + 1 });

/** The timeline with Undo and Redo, and their keys. A page without replay gets the line alone. */
export function history(host: StepHost): HTMLElement {
  const { replay } = host;
  if (!host.live && !replay) return timeline(host);
  const last = () => host.read("_line").steps.length;
  const goto = async (step: number) =>
    replay
      ? replay.goto(Math.min(Math.max(step, 0), last()))
      : host.python.send("goto", { step }, latest);
  const move = (type: "undo" | "redo", by: number) => () =>
    replay ? goto(host.read("_line").cursor + by) : host.python.send(type, { count: 1 }, more);
  const [back, forth] = [move("undo", -1), move("redo", 1)];

  const undo = button(replay ? "Back" : "Undo", back, { title: "Ctrl+Z, or ←" });
  const redo = button(replay ? "Next" : "Redo", forth, { title: "Ctrl+Shift+Z, or →" });
  host.onKeys({
    ArrowLeft: back,
    ArrowRight: forth,
    "Ctrl+z": back,
    "Ctrl+Shift+z": forth,
    "Ctrl+y": forth,
    Home: () => goto(0),
    End: () => goto(last()),
  });
  host.watch(["_line"], () => {
    const { cursor } = host.read("_line");
    enable(undo, cursor > 0);
    enable(redo, cursor < last());
  });
  return timeline(host, goto, h("span", { class: "ck-joined" }, undo, redo));
}

/** Asks for each step only once the last is drawn. Any other gesture pauses it at once. */
export function playButton(host: StepHost): HTMLElement {
  let run: symbol | undefined;
  const element = button("Play", () => (run ? pause() : play()), { class: "ck-button ck-play" });

  function pause(): void {
    run = undefined;
    element.textContent = "Play";
  }
  async function play(): Promise<void> {
    const own = Symbol();
    run = own;
    element.textContent = "Pause";
    let step = host.read("_line").cursor;
    while (run === own) {
      const answer = host.python.send("play", { step: step++ });
      if (host.python.silent || !(await answer)) break;
      await new Promise((wake) => setTimeout(wake, PLAY_PAUSE_MS));
    }
    if (run === own) pause();
  }

  host.python.addEventListener("gesture", (event) => {
    if ((event as CustomEvent).detail !== "play") pause();
  });
  host.python.addEventListener("silence", pause);
  host.signal.addEventListener("abort", pause);
  return element;
}
