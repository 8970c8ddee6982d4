import { fill, h } from "../shared/dom";
import type { Panel, Words } from "./protocol";

/** What the marks mean, with this point's counts, and what happened at the box's edge. */
export function legend(host: Panel): HTMLElement {
  const element = h("div", { class: "ck-ksg-legend" });
  host.watch(["_point"], () => {
    const { words } = host.read("_point");
    const keys = words?.legend.map(({ role, count, text }) =>
      h(
        "li",
        { "data-role": role },
        h("span", { class: "ck-ksg-key" }),
        h("b", {}, count),
        h("span", { class: "ck-muted" }, ` ${text}`),
      ),
    );
    fill(element, h("ul", {}, ...(keys ?? [])));
  });
  return element;
}

/** The chosen point's formula, in symbols over numbers. */
export function formula(host: Panel): HTMLElement {
  const element = h("div", { class: "ck-ksg-story", "aria-live": "polite" });
  host.watch(["_point"], () => {
    const { position, words } = host.read("_point");
    element.dataset.position = String(position);
    if (words) return fill(element, sum(words), remarks(words));
    const dropped = position === null ? "" : `Row ${position} was dropped from this estimate. `;
    const way = host.live ? "Click a point, or press an arrow key." : "No point is shown.";
    fill(element, h("p", { class: "ck-muted" }, dropped + way));
  });
  return element;
}

function sum({ heading, terms, value }: Words): HTMLElement {
  const column = (symbols: string, numbers: string, role?: string | null) =>
    h(
      "span",
      { class: "ck-ksg-term", "data-role": role ?? undefined },
      h("small", { "data-symbols": symbols }),
      `${numbers} `,
    );
  const parts = terms.flatMap(({ sign, symbols, numbers, role }) => [
    sign && column("", sign),
    column(symbols, numbers, role),
  ]);
  return h(
    "div",
    {},
    h("p", { class: "ck-heading ck-clip" }, heading),
    h(
      "p",
      { class: "ck-ksg-formula" },
      ...parts,
      column("", "="),
      column("local MI", value, "value"),
    ),
  );
}

function remarks({ share, remarks }: Words): HTMLElement {
  return h("p", { class: "ck-muted ck-ksg-remarks" }, [...remarks, share].join(" "));
}
