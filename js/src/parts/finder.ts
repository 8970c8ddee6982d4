import { button, fill, h } from "../shared/dom";
import { counted } from "../shared/format";
import { choose } from "./choosing";
import type { Found, MapHost } from "./protocol";

/** A field that finds rows by index value, position or text, and lists them as one types. */
export function finder(host: MapHost): HTMLElement {
  const input = h("input", {
    type: "search",
    class: "ck-input",
    "aria-label": "Find a row",
    placeholder: "Find a row",
    title: "An index value, a position, an ID, a date, or some of a text",
  });
  const list = h("div", { class: "ck-hits", role: "group", "aria-label": "Rows found" });
  const element = h("div", { class: "ck-finder" }, input, list);

  const close = () => {
    input.focus({ preventScroll: true });
    fill(list);
  };
  const entry = (act: () => void, ...parts: HTMLElement[]) => {
    const press = () => {
      close();
      act();
    };
    const each = button(null, press, { class: "ck-hit" });
    each.append(...parts);
    return each;
  };
  const entries = (text: string, { count, hits }: Found) => [
    ...hits.map(({ position, name, text }) =>
      entry(
        () => choose(host, { position }),
        h("b", { class: "ck-clip" }, name),
        h("span", { class: "ck-muted ck-clip" }, text),
      ),
    ),
    count === 0 && h("p", { class: "ck-hit ck-muted" }, "No row has this index value or text."),
    count > 1 &&
      entry(
        () => host.python.send("mark_found", { text }),
        h("span", { class: "ck-link" }, `Mark all ${counted(count, "row")}`),
      ),
  ];

  let searching = Promise.resolve();
  async function search(): Promise<void> {
    const text = input.value;
    const found = text.trim() ? await host.python.fetch("find", { text }) : undefined;
    if (text !== input.value || !element.matches(":focus-within")) return;
    fill(list, ...(found ? entries(text, found) : []));
  }
  const start = () => {
    searching = search();
  };
  input.addEventListener("input", start);
  input.addEventListener("click", start);
  element.addEventListener("keydown", async (event) => {
    const stops = [input, ...list.querySelectorAll("button")];
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && event.target === input) {
      if (!list.firstChild) start();
      await searching;
      list.querySelector("button")?.click();
    } else if (move || (event.key === "Escape" && list.firstChild)) {
      event.preventDefault();
      event.stopPropagation();
      if (move) stops[stops.indexOf(event.target as HTMLInputElement) + move]?.focus();
      else close();
    }
  });
  // Safari gives a pressed button no focus, which would read as leaving.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  element.addEventListener("focusout", (event) => {
    if (!element.contains(event.relatedTarget as Node | null)) list.replaceChildren();
  });
  return element;
}
