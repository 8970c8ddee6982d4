import { estimateView } from "../ksg/view";
import { rowList } from "../parts/rowList";
import { once } from "../shared/channel";
import { button, fill, h } from "../shared/dom";
import { nats } from "./columns";
import type { FeatureHost } from "./protocol";

type Standing = "chosen" | "eligible" | "excluded";

const STANDINGS: Standing[] = ["chosen", "eligible", "excluded"];

/** The rows that a warning names, which no chart here draws. */
export function markedRows(host: FeatureHost): HTMLElement {
  const unmark = button("Unmark", () => host.python.send("unmark", {}), {
    class: "ck-button ck-small",
  });
  const element = h("div", { class: "ck-marked-rows" }, rowList(host), host.live && unmark);
  host.watch(["_row_list"], () => {
    element.hidden = host.read("_row_list") === null;
  });
  return element;
}

/** The column that was clicked: what can be done with it, and its estimate point by point. */
export function openedColumn(host: FeatureHost): HTMLElement {
  const bar = h("div", { class: "ck-row ck-opened-bar" });
  let shown: number | null = host.read("_columns").open;
  host.watch(["_columns"], () => {
    const columns = host.read("_columns");
    const place = columns.open;
    const standing = STANDINGS.find((each) => columns[each].some((one) => one.place === place));
    const column = standing && columns[standing].find((one) => one.place === place);
    if (place === null || !column) {
      const hint =
        "Click a column to choose or exclude it, and to see its estimate point by point.";
      fill(bar, host.live && h("span", { class: "ck-muted" }, hint));
    } else {
      const act = (label: string, type: "pick" | "exclude") =>
        host.live &&
        button(label, () => host.python.send(type, { place }, once), { "data-key": type });
      const close = () => host.python.send("open", { place: null });
      const facts = [
        standing !== "eligible" && standing,
        column.chance !== null && `chance gives up to ${nats(column.chance)} nats`,
      ];
      fill(
        bar,
        h("h3", { class: "ck-heading ck-clip" }, column.name),
        h("span", { class: "ck-aside ck-grow" }, facts.filter(Boolean).join("; ")),
        standing === "eligible" && act("Choose", "pick"),
        standing !== "excluded" && act("Exclude", "exclude"),
        host.live && button("Close", close, { class: "ck-button ck-quiet", title: "Esc" }),
      );
      if (shown !== place) bar.scrollIntoView({ block: "nearest" });
    }
    shown = place;
  });
  return h("div", { class: "ck-opened" }, bar, estimateView(host));
}
