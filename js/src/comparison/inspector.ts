import { answerChoices } from "../parts/choosing";
import { finder } from "../parts/finder";
import { Tabs } from "../parts/tabs";
import { fill, h } from "../shared/dom";
import { aboutColumns } from "./columns";
import type { ComparisonHost } from "./protocol";
import { aboutSample } from "./sample";

const [COLUMNS, SAMPLE] = ["Columns", "Chosen row"];

/** One panel of fixed height: the columns in order of effect, or the chosen row. */
export function inspector(host: ComparisonHost): HTMLElement {
  const body = h("div", {
    class: "ck-reasons ck-chosen-pictures",
    role: "region",
    "aria-label": "Reasons",
    tabindex: 0,
  });
  const tabs = new Tabs([COLUMNS, SAMPLE], COLUMNS, (tab) => {
    fill(body, ...(tab === COLUMNS ? aboutColumns(host) : aboutSample(host)));
    body.scrollTop = 0;
  });
  host.watch(["_changes"], () => tabs.show(COLUMNS));
  host.watch(["_sample"], () => tabs.show(host.read("_sample") ? SAMPLE : COLUMNS));
  host.onKeys({ Escape: () => host.python.send("focus", { position: null }) });

  const bar = h("div", { class: "ck-row" }, tabs.element, host.live && finder(host));
  const element = h("div", { class: "ck-inspector" }, bar, body);
  answerChoices(host, element, () => tabs.show(SAMPLE));
  return element;
}
