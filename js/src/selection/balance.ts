import { fill, h } from "../shared/dom";
import type { ColumnBalance, SelectionHost } from "./protocol";

/** A Love plot: each column's standardised difference, over the band that chance would give. */
export function balance(host: SelectionHost): { title: string; element: HTMLElement } {
  const title = "Balance";
  const aside = h("span", { class: "ck-aside" });
  const chart = h("div");
  const element = h(
    "section",
    { "aria-label": title },
    h("div", { class: "ck-row ck-gallery-bar" }, h("h3", { class: "ck-heading" }, title), aside),
    chart,
  );
  host.watch(["_balance"], () => {
    const { verdict = "", columns = [] } = host.read("_balance") ?? {};
    aside.textContent = verdict || "It is drawn with the first prototype.";
    fill(chart, columns.length > 0 && table(columns));
  });
  return { title, element };
}

function table(columns: ColumnBalance[]): HTMLElement {
  const sizes = columns.flatMap(({ difference, chance }) => [Math.abs(difference), chance]);
  // A power of two, so that the axis stays put from most steps to the next.
  const reach = 2 ** Math.ceil(Math.log2(Math.max(...sizes, 0.125)));
  const along = (value: number) => `${50 + (50 * value) / reach}%`;
  const row = ({ name, difference, chance, text }: ColumnBalance) =>
    h(
      "tr",
      { class: Math.abs(difference) > 2 * chance && "ck-unbalanced" },
      h("th", { scope: "row", title: name }, name),
      h(
        "td",
        {},
        h(
          "div",
          { class: "ck-balance-line", title: `Random rows: typically ±${chance.toFixed(2)}` },
          h("span", {
            class: "ck-balance-band",
            style: `left: ${along(-chance)}; right: ${along(-chance)}`,
          }),
          h("i", { style: `left: ${along(difference)}` }),
        ),
      ),
      h("td", {}, hundredths(difference)),
      h("td", { class: "ck-muted" }, text),
    );
  const ticks = [`−${reach}`, "0", `+${reach}`].map((text) => h("span", {}, text));
  const key = h(
    "span",
    { class: "ck-swatch" },
    h("i", { class: "ck-balance-band" }),
    "typical of as many random rows",
  );
  return h(
    "table",
    { class: "ck-balance" },
    h(
      "tr",
      { class: "ck-muted" },
      h("td"),
      h("th", { scope: "col" }, h("div", { class: "ck-balance-ticks" }, ...ticks)),
      h("th", { scope: "col", title: "The difference, in standard deviations" }, "SDs"),
      h("td", {}, key),
    ),
    ...columns.map(row),
  );
}

function hundredths(value: number): string {
  const size = Math.abs(value).toFixed(2);
  return size === "0.00" ? size : `${value < 0 ? "−" : "+"}${size}`;
}
