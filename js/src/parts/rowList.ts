import { latest } from "../shared/channel";
import { fill, h } from "../shared/dom";
import { count } from "../shared/format";
import { afterShowRows, bringIntoSight } from "./choosing";
import { pageButtons } from "./paging";
import type { ListedRows, RowListHost } from "./protocol";

/** Marked rows as a table of their values. It is hidden while there are none. */
export function rowList(host: RowListHost): HTMLElement {
  const element = h("div", { class: "ck-row-list", role: "group", "aria-label": "Listed rows" });
  const turn = (page: number) => host.python.send("list_page", { page }, latest);
  host.watch(["_row_list"], () => {
    const listed = host.read("_row_list");
    element.hidden = !listed;
    if (!listed) return fill(element);
    fill(
      element,
      h(
        "div",
        { class: "ck-row" },
        h("span", { class: "ck-muted" }, listed.title),
        h("span", { class: "ck-row ck-push" }, ...pageButtons(listed.paging, host.live && turn)),
      ),
      h("div", { class: "ck-scrolls", tabindex: 0 }, table(listed)),
    );
  });
  afterShowRows(host.python, () => bringIntoSight(element));
  return element;
}

function table({ columns, more, rows }: ListedRows): HTMLElement {
  const titles = ["row", ...columns, ...(more > 0 ? [`${count(more)} more`] : [])];
  return h(
    "table",
    { class: "ck-table" },
    h("tr", {}, ...titles.map((title) => h("th", { scope: "col" }, title))),
    ...rows.map(({ name, cells }) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, name),
        ...cells.map(({ text, gap }) => h("td", { class: gap && "ck-at-fault" }, text)),
        more > 0 && h("td", { class: "ck-muted" }, "…"),
      ),
    ),
  );
}
