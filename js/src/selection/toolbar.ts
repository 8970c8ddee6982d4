import { latest } from "../shared/channel";
import { button, enable, h, menu } from "../shared/dom";
import { glyph } from "./glyphs";
import type { Counted, SelectionHost } from "./protocol";

const PLAY_PAUSE_MS = 550;

/** The buttons that take and undo steps, and their keys. */
export function toolbar(host: SelectionHost): Record<"forward" | "back", HTMLElement> {
  const player = new Player(host);
  const step = (type: Counted) => () => {
    player.stop();
    host.python.send(type, { count: 1 }, (waiting) => ({ count: waiting.count + 1 }));
  };
  const goto = (number: number) => host.python.send("goto", { step: number }, latest);

  const prototype = button(glyph("prototype"), step("add_prototypes"), {
    class: "ck-button ck-primary",
  });
  const criticism = button(glyph("criticism"), step("add_criticisms"));
  prototype.append("Add prototype");
  criticism.append("Add criticism");
  const side = menu(
    "Which rows to criticise",
    [
      ["both", "either side"],
      ["under", "under-represented"],
      ["over", "over-represented"],
    ],
    (side) => host.python.send("rule", { side }),
  );
  const refine = button("Refine", () => host.python.send("refine", {}, latest), {
    title: "Swap greedy prototypes until no swap lowers the MMD",
  });
  const undo = button("Undo", step("undo"), { title: "Ctrl+Z, or ←" });
  const redo = button("Redo", step("redo"), { title: "Ctrl+Shift+Z, or →" });

  host.onKeys({
    ArrowLeft: step("undo"),
    ArrowRight: step("redo"),
    "Ctrl+z": step("undo"),
    "Ctrl+Shift+z": step("redo"),
    "Ctrl+y": step("redo"),
    Home: () => goto(0),
    End: () => goto(host.read("_frame").steps.length),
    p: step("add_prototypes"),
    c: step("add_criticisms"),
    Escape: () => host.python.send("focus", { position: null }),
  });
  host.watch(["_frame"], () => {
    const { cursor, steps, rows } = host.read("_frame");
    for (const each of [criticism, refine]) enable(each, rows.prototypes.length > 0);
    enable(undo, cursor > 0);
    enable(redo, cursor < steps.length);
  });
  host.watch(["_settings"], () => {
    side.value = host.read("_settings").rule.side;
  });

  const adding = h("span", { class: "ck-joined" }, criticism, side);
  return {
    forward: h("div", { class: "ck-row" }, prototype, adding, player.button, refine),
    back: h("span", { class: "ck-joined" }, undo, redo),
  };
}

/** Asks for each step only once the last is drawn, so that pausing is immediate. */
class Player {
  readonly button = button("Play", () => (this.run ? this.stop() : this.play()), {
    class: "ck-button ck-play",
  });
  private run?: symbol;

  constructor(private readonly host: SelectionHost) {
    host.signal.addEventListener("abort", () => this.stop());
  }

  stop(): void {
    this.run = undefined;
    this.button.textContent = "Play";
  }

  private async play(): Promise<void> {
    const run = Symbol();
    this.run = run;
    this.button.textContent = "Pause";
    while (this.run === run && (await this.host.python.send("play", {}))) {
      await new Promise((wake) => setTimeout(wake, PLAY_PAUSE_MS));
    }
    if (this.run === run) this.stop();
  }
}
