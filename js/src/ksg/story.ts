import { fill, h } from "../shared/dom";
import { counted } from "../shared/format";
import type { EstimateHost, Words } from "./protocol";
import { whenShown } from "./watch";

/** What the marks mean, with this point's counts. */
export function legend(host: EstimateHost): HTMLElement {
  const element = h("ul", { class: "ck-ksg-legend" });
  const key = (role: string, count: string, text: string) =>
    h(
      "li",
      { "data-role": role },
      h("span", { class: "ck-ksg-key" }),
      h("span", {}, h("b", {}, count), h("span", { class: "ck-muted" }, ` ${text}`)),
    );
  host.watch(["_point", "_marking"], () => {
    const keys = host.read("_point")?.words?.legend ?? [];
    const { marked = 0, caveat = "" } = host.read("_marking") ?? {};
    fill(
      element,
      ...keys.map(({ role, count, text }) => key(role, count, text)),
      marked > 0 && key("marked", counted(marked, "row"), `marked${caveat && `: ${caveat}`}`),
    );
  });
  return element;
}

/**
 * The chosen point's values, its formula in symbols over numbers, and remarks on both.
 * The values are `lettered` where the user has set x and y, and not among columns of any name.
 */
export function story(host: EstimateHost, lettered = false): HTMLElement {
  const element = h("div", { class: "ck-ksg-story", "aria-live": "polite" });
  whenShown(host, "_point", ({ position, words }) => {
    element.dataset.position = String(position);
    if (words) {
      const remarks = h("p", { class: "ck-muted ck-ksg-remarks" }, words.remarks.join(" "));
      return fill(element, values(words, lettered), sum(words), remarks);
    }
    const dropped = position === null ? "" : `Row ${position} was dropped from this estimate. `;
    const way = host.live ? "Click a point, or press an arrow key." : "No point is shown.";
    fill(element, h("p", { class: "ck-muted" }, dropped + way));
  });
  return element;
}

function values({ heading, values }: Words, lettered: boolean): HTMLElement {
  const cells = values.map(({ letter, name, text }, place) => {
    const opens = lettered && letter !== values[place - 1]?.letter && letter !== name;
    const label = h("span", { class: "ck-muted" }, `${name} `);
    return h(
      "span",
      { "data-role": `in_${letter}` },
      opens && h("b", {}, `${letter}: `),
      label,
      text,
    );
  });
  return h("p", { class: "ck-ksg-values" }, h("span", { class: "ck-heading" }, heading), ...cells);
}

function sum({ terms, value }: Words): HTMLElement {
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
  const equals = terms.length > 0 && column("", "=");
  return h("p", { class: "ck-ksg-formula" }, ...parts, equals, column("local MI", value, "value"));
}
