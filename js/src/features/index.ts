import { history } from "../parts/steps/controls";
import { stepCurve } from "../parts/steps/curve";
import { stepList } from "../parts/steps/timeline";
import { h } from "../shared/dom";
import { defineWidget } from "../shared/host";
import { chosenColumns, otherColumns } from "./columns";
import { header, outlook, toolbar } from "./header";
import { markedRows, openedColumn } from "./opened";
import type { Packets, Requests } from "./protocol";

const widget = defineWidget<Packets, Requests>("Which columns matter", (host) => {
  const totals = stepCurve(host, {
    title: "Total by step",
    aside: "nats",
    label: "The sum of the chosen columns' gains, by step",
    empty: "The curve starts with the first column.",
  });
  host.root.append(
    header(host),
    host.live ? toolbar(host) : "",
    history(host),
    outlook(host),
    h(
      "div",
      { class: "ck-main ck-features" },
      otherColumns(host),
      h("div", { class: "ck-features-side" }, chosenColumns(host), totals),
    ),
    host.status.notices,
    markedRows(host),
    openedColumn(host),
    stepList(host),
  );
});

export const { showSaved } = widget;
export default { render: widget.render };
