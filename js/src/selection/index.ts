import { MapPanel } from "../parts/map/panel";
import { history } from "../parts/steps/controls";
import { stepList } from "../parts/steps/timeline";
import { h } from "../shared/dom";
import { defineWidget } from "../shared/host";
import { cardsOnScreen, galleries } from "./galleries";
import { header } from "./header";
import { inspector } from "./inspector";
import { introduction } from "./introduction";
import type { Packets, Requests } from "./protocol";
import { toolbar } from "./toolbar";

const widget = defineWidget<Packets, Requests>("Prototypes and criticisms", (host) => {
  const map = new MapPanel(host, () => cardsOnScreen(host));
  host.root.append(
    header(host),
    introduction(host),
    host.live ? toolbar(host) : "",
    history(host),
    h("div", { class: "ck-main" }, map.element, inspector(host)),
    host.status.notices,
    galleries(host, () => map.markAllInView()),
    stepList(host),
  );
});

export const { showSaved } = widget;
export default { render: widget.render };
