import { button, h } from "../shared/dom";
import { counted } from "../shared/format";
import { shortcut } from "../shared/keys";
import type { CleaningHost, Scope } from "./protocol";
import { total } from "./tally";

/** A field for the chosen cell's new value, or one for a whole story. It stands in for `covered`. */
export class Editor {
  readonly element = h("div", { class: "ck-editor", hidden: true });
  private readonly label = h("span", { class: "ck-clip" });
  private readonly input = h("input", {
    class: "ck-input",
    placeholder: "Nothing leaves a gap",
    spellcheck: "false",
  });
  private scope: Scope = "finding";
  private touched = false;

  constructor(
    private readonly host: CleaningHost,
    private readonly covered: HTMLElement,
    /** Where the focus goes afterwards. */
    private readonly home: HTMLElement,
  ) {
    this.element.append(
      h("label", {}, this.label, this.input),
      button("Save", () => this.save(), { class: "ck-button ck-primary" }),
      button("Cancel", () => this.close()),
    );
    this.input.addEventListener("keydown", (event) => {
      if (shortcut(event) === "Enter" && !event.isComposing) this.save();
    });
    this.element.addEventListener("keydown", ({ key }) => key === "Escape" && this.close());
    this.input.addEventListener("input", () => (this.touched = true));
    // What was typed for one cell must not go into another.
    host.python.addEventListener("gesture", (event) => {
      if ((event as CustomEvent).detail !== "edit") this.close();
    });
    host.watch(["_story"], () => this.show());
  }

  /** It opens at once, so that the next keys are text. Python may yet say which cell is meant. */
  open(scope: Scope): void {
    if (!this.host.live) return;
    [this.scope, this.touched] = [scope, false];
    [this.element.hidden, this.covered.hidden] = [false, true];
    this.input.focus({ preventScroll: true });
    this.show();
  }

  private show(): void {
    const story = this.host.read("_story");
    if (this.element.hidden || !story || story.draft === null) {
      this.close();
      return;
    }
    const { counts, lines, chosen, draft } = story;
    const row = `row ${lines.find(({ number }) => number === chosen)?.name}`;
    const cells = counted(counts.open || total(counts), "cell");
    this.label.textContent = `New value for ${this.scope === "story" ? cells : row}`;
    if (this.touched) return;
    this.input.value = draft;
    this.input.select();
  }

  /** A value that does not fit stays in the field, under Python's error. */
  private async save(): Promise<void> {
    if (this.input.readOnly) return; // Python may have gone on to the next cell
    this.input.readOnly = true;
    const reply = await this.host.python.send("edit", {
      text: this.input.value,
      scope: this.scope,
    });
    this.input.readOnly = false;
    if (reply !== undefined) this.close();
  }

  private close(): void {
    if (this.element.matches(":focus-within")) this.home.focus({ preventScroll: true });
    [this.element.hidden, this.covered.hidden] = [true, false];
  }
}
