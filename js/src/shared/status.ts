import { button, fill, h } from "./dom";
import { Notices } from "./notices";

export interface Progress {
  label: string;
  /** Null while the work has not said how far it is. */
  fraction: number | null;
  stoppable: boolean;
}

const SILENCE =
  "Python has not answered: the kernel is busy, or gone. After a restart, run the cell again.";
const SMALL = { class: "ck-button ck-small" };

/** What the widget has to say: progress and errors on one line, lasting notices in a list. */
export class Status {
  /** Stands at the widget's foot, unless the widget has placed it with `over`. */
  readonly line = h("div", { class: "ck-status", role: "status" });
  readonly lasting = new Notices();
  readonly notices = this.lasting.element;
  private readonly outcome = h("div");
  private readonly activity = h("div");
  private readonly bar = h("progress", { max: 1, "aria-label": "Progress" });
  private readonly task = h("span", { class: "ck-clip" });
  private stop?: () => void;

  constructor(private readonly root: HTMLElement) {
    this.line.append(this.activity, this.outcome);
  }

  /** The status line, showing `text` while it has nothing to say. Put no control in that. */
  over(text: HTMLElement): HTMLElement {
    text.classList.add("ck-at-rest");
    text.setAttribute("aria-live", "off");
    this.line.prepend(text);
    return this.line;
  }

  setBusy(busy: boolean): void {
    this.root.dataset.busy = String(busy);
  }

  showSilence(): void {
    fill(this.outcome);
    fill(this.activity, dismissible(SILENCE, "ck-warning", this.activity));
  }

  showProgress({ label, fraction, stoppable }: Progress, stop: () => void): void {
    this.task.textContent = label;
    if (fraction === null) this.bar.removeAttribute("value");
    else this.bar.value = fraction;
    const drawn = this.activity.contains(this.bar) && stoppable === Boolean(this.stop);
    this.stop = stoppable ? stop : undefined;
    if (drawn) return;
    const way = stoppable
      ? button("Stop", () => this.stop?.(), SMALL)
      : h("span", { class: "ck-muted ck-clip" }, "Interrupt the kernel to stop.");
    fill(this.activity, h("div", { class: "ck-message" }, this.task, this.bar, way));
  }

  clearActivity(): void {
    fill(this.activity);
  }

  showOutcome(error: string | undefined, warnings: string[] = []): void {
    const text = error ?? warnings.filter((each) => !this.lasting.has(each)).join(" ");
    fill(this.outcome);
    if (!text) return;
    const message = dismissible(text, error ? "ck-error" : "ck-warning", this.outcome);
    message.role = "alert";
    fill(this.outcome, message);
    if (error && this.root.matches(":focus-within")) message.scrollIntoView({ block: "nearest" });
  }
}

function dismissible(text: string, look: string, holder: HTMLElement): HTMLElement {
  const dismiss = button("Dismiss", () => fill(holder), SMALL);
  return h("div", { class: `ck-message ${look}` }, h("span", {}, text), dismiss);
}
