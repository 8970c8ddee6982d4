type Child = Node | string | null | false | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

/** An element. Strings become text nodes, so users' text is never read as markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  setAttributes(element, attributes);
  element.append(...present(children));
  return element;
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(element, attributes);
  element.append(...present(children));
  return element;
}

export function fill(parent: HTMLElement, ...children: Child[]): void {
  keepingFocus(parent, () => parent.replaceChildren(...present(children)));
}

/** Rewrites the text with which an element ends. A new node would have its styles looked up again. */
export function setText(element: Element | null | undefined, text: string): void {
  const last = element?.lastChild;
  if (!(last instanceof Text)) element?.append(text);
  else if (last.data !== text) last.data = text;
}

/**
 * Gives the focus back after a change that moves or removes the focused control. Its heir is the
 * control with the same `data-key`, or else the nearest one, so that Tab goes on from there.
 */
export function keepingFocus(parent: Element, change: () => void): void {
  const active = parent.querySelector<HTMLElement>(":focus");
  const root = parent.closest(".ck-root");
  if (!active || !root) return void change();
  const before = controlsIn(root);
  change();
  if (active.matches(":focus")) return;
  const now = controlsIn(root);
  const key = active.dataset.key;
  const earlier = before.slice(0, before.indexOf(active) + 1).reverse();
  const heir = [
    active,
    key && now.find((each) => each.dataset.key === key),
    // Never a button that has only just appeared, which a second Enter would press unseen.
    parent.closest<HTMLElement>("[tabindex]:not(.ck-root)"),
    ...earlier,
    ...before,
  ].find((each) => each && now.includes(each));
  ((heir || root) as HTMLElement).focus({ preventScroll: true });
}

function controlsIn(root: Element): HTMLElement[] {
  const all = root.querySelectorAll<HTMLElement>("button, input, select, summary, [tabindex]");
  return [...all].filter((each) => !each.closest("[hidden], :disabled"));
}

export function button(label: Child, press: () => void, attributes: Attributes = {}) {
  const element = h("button", { type: "button", class: "ck-button", ...attributes }, label);
  element.addEventListener("click", () => element.ariaDisabled === "true" || press());
  return element;
}

/** Unlike `disabled`, this leaves the keyboard's focus where it is. */
export function enable(element: HTMLElement, enabled: boolean): void {
  element.setAttribute("aria-disabled", String(!enabled));
}

export type Choices = [value: string, label: string][];

export function menu(name: string, choices: Choices, choose: (value: string) => void) {
  const element = h("select", { class: "ck-input", "aria-label": name });
  setChoices(element, choices);
  element.addEventListener("change", () => choose(element.value));
  return element;
}

export function setChoices(element: HTMLSelectElement, choices: Choices, chosen?: string): void {
  element.replaceChildren(...choices.map(([value, label]) => h("option", { value }, label)));
  if (chosen !== undefined) element.value = chosen;
}

/** A control with its visible label. */
export function field(label: string, ...controls: Child[]): HTMLLabelElement {
  return h("label", { class: "ck-field" }, h("span", {}, label), ...controls);
}

function setAttributes(element: Element, attributes: Attributes): void {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
}

function present(children: Child[]): (Node | string)[] {
  return children.filter((child): child is Node | string => Boolean(child));
}
