import { button, fill, h } from "./dom";
import { counted } from "./format";

export interface Progress {
  label: string;
  fraction: number;
  stoppable: boolean;
}

/** A lasting warning. With `show`, a click lights up the rows at fault. */
export interface Warning {
  text: string;
  show?: () => void;
}

const SILENCE =
  "Python has not answered yet: the kernel is busy, or gone. If it was restarted or shut down, " +
  "these controls need the cell to be run again.";

/** What the widget has to say: progress and errors in a toast, lasting notices in a list. */
export class Status {
  /** Floats over the widget, so that nothing jumps when it appears. */
  readonly toast = h("div", { class: "ck-toasts", role: "status" });
  readonly notices = h("div", { class: "ck-notices" });
  private readonly outcome = h("div");
  private readonly activity = h("div");
  private readonly bar = h("progress", { max: 1, "aria-label": "Progress" });
  private readonly task = h("span");
  private lasting: string[] = [];
  private shown = "";

  constructor(private readonly root: HTMLElement) {
    this.toast.append(this.activity, this.outcome);
  }

  setBusy(busy: boolean): void {
    this.root.dataset.busy = String(busy);
    fill(this.activity);
  }

  showSilence(): void {
    fill(this.activity, h("div", { class: "ck-toast ck-warning" }, SILENCE));
  }

  showProgress({ label, fraction, stoppable }: Progress, stop: () => void): void {
    this.task.textContent = label;
    this.bar.value = fraction;
    if (this.activity.contains(this.bar)) return;
    const way = stoppable ? button("Stop", stop) : "Interrupt the kernel to stop.";
    fill(this.activity, h("div", { class: "ck-toast" }, this.task, this.bar, way));
  }

  showOutcome(error: string | undefined, warnings: string[] = []): void {
    const text = error ?? warnings.filter((each) => !this.lasting.includes(each)).join(" ");
    const dismiss = button("Dismiss", () => fill(this.outcome));
    const attributes = { class: `ck-toast ${error ? "ck-error" : "ck-warning"}`, role: "alert" };
    fill(this.outcome, text && h("div", attributes, h("span", {}, text), dismiss));
  }

  showNotices(warnings: Warning[], notes: string[]): void {
    this.lasting = warnings.map(({ text }) => text);
    const content = JSON.stringify([this.lasting, notes]);
    if (content === this.shown) return; // an opened list of notes stays open
    this.shown = content;
    fill(
      this.notices,
      ...warnings.map(({ text, show }) =>
        h("p", { class: "ck-warning" }, h("span", {}, text), show && button("Show rows", show)),
      ),
      notes.length > 0 &&
        h(
          "details",
          { class: "ck-notes" },
          h("summary", {}, `${counted(notes.length, "note")} on what was done to the data`),
          h("ul", {}, ...notes.map((note) => h("li", {}, note))),
        ),
    );
  }
}
