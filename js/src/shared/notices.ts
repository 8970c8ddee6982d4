import { button, fill, h } from "./dom";
import { counted } from "./format";

/** A doubt. With `show`, a click marks the rows at fault. */
interface Warning {
  text: string;
  show?: () => void;
}

/** The doubts about a result, and the notes on what was done to the data. */
export class Notices {
  readonly element = h("div", { class: "ck-notices" });
  private texts: string[] = [];
  private shown = "";

  has(text: string): boolean {
    return this.texts.includes(text);
  }

  show(warnings: Warning[], notes: string[]): void {
    this.texts = warnings.map(({ text }) => text);
    const content = JSON.stringify([this.texts, notes]);
    if (content === this.shown) return; // an opened list of notes stays open
    this.shown = content;
    const small = { class: "ck-button ck-small" };
    const lines = warnings.map(({ text, show }) => {
      const showRows = show && button("Show rows", show, { ...small, "data-key": text });
      return h("p", { class: "ck-warning" }, h("span", {}, text), showRows);
    });
    fill(
      this.element,
      lines.length > 0 && h("div", { class: "ck-doubts" }, ...lines),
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
