import { MapPanel } from "../parts/map/panel";
import { history } from "../parts/steps/controls";
import { stepList } from "../parts/steps/timeline";
import { h } from "../shared/dom";
import { defineWidget } from "../shared/host";
import { failures } from "./failures";
import { cardsOnScreen, galleries } from "./galleries";
import { header } from "./header";
import { inspector } from "./inspector";
import { introduction } from "./introduction";
import type { Packets, Requests, SelectionHost } from "./protocol";
import { toolbar } from "./toolbar";

const widget = defineWidget<Packets, Requests>("Prototypes and criticisms", (host) => {
  const map = new MapPanel(host, () => cardsOnScreen(host));
  const [opening, groups] = [introduction(host), galleries(host, () => map.markAllInView())];
  awaitGroups(host, [opening, host.status.notices, groups]);
  // Sentences that only come with a later step go below the map, where they move no control.
  // So do all, if there is a model: its failures are what the reader has come for.
  const judged = host.read("_failures") !== null;
  const leads = !judged && host.read("_introduction") !== null;
  host.root.append(
    header(host),
    judged ? failures(host) : "",
    leads ? opening : "",
    host.live ? toolbar(host) : "",
    history(host),
    h("div", { class: "ck-main" }, map.element, inspector(host)),
    leads ? "" : opening,
    host.status.notices,
    groups,
    stepList(host),
  );
});

/** Fades the parts that lag behind the step, and asks for them once no gesture is waiting. */
function awaitGroups(host: SelectionHost, parts: HTMLElement[]): void {
  /** How often it may still be asked. A request that an interrupt strikes gets one more try. */
  let tries = 0;
  const ask = () => {
    if (tries === 0 || !host.python.idle) return;
    tries--;
    host.python.fetch("describe", {});
  };
  const askAfterPaint = () => tries > 0 && requestAnimationFrame(() => setTimeout(ask));
  host.watch(["_waiting", "_line"], () => {
    const waiting = host.read("_waiting");
    tries = waiting ? 2 : 0;
    for (const part of parts) part.ariaBusy = String(waiting);
    askAfterPaint();
  });
  host.python.addEventListener("reply", askAfterPaint);
}

export const { showSaved } = widget;
export default { render: widget.render };
