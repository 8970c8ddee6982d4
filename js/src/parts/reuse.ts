import { keepingFocus } from "../shared/dom";

const ids = new WeakMap<object, number>();
let lastId = 0;

/** A preview is sent once, so which object it is tells as much as all its text would. */
function idOf(preview: object): number | undefined {
  if (!ids.has(preview)) ids.set(preview, ++lastId);
  return ids.get(preview);
}

/**
 * Keeps a list's elements from one drawing to the next. A step changes few of them, and laying
 * all out afresh would take longer than the step itself.
 */
export class Reuse<Item extends Element> {
  private kept = new Map<string, Item>();
  private wanted = new Map<string, Item>();

  /** The element last built for the same content, or else a new one. */
  get(content: unknown, build: () => Item): Item {
    const key = JSON.stringify(content, (name, value) =>
      name === "preview" ? idOf(value) : value,
    );
    const element = this.kept.get(key) ?? build();
    this.wanted.set(key, element);
    return element;
  }

  /** Makes these the children, leaving alone those that are in place, and forgets the rest. */
  place(parent: Element, children: Element[]): void {
    const staying = new Set(children);
    keepingFocus(parent, () => {
      for (const child of [...parent.children]) if (!staying.has(child)) child.remove();
      children.forEach((child, index) => {
        const there = parent.children[index] ?? null;
        if (there !== child) parent.insertBefore(child, there);
      });
    });
    [this.kept, this.wanted] = [this.wanted, new Map()];
  }
}
