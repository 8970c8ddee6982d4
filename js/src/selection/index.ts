import { h } from "../shared/dom";
import { defineWidget } from "../shared/host";
import { curve } from "./curve";
import { galleries } from "./galleries";
import { header } from "./header";
import { inspector } from "./inspector";
import { mapPanel } from "./map/panel";
import type { Packets, Requests } from "./protocol";
import { stepList, timeline } from "./timeline";
import { toolbar } from "./toolbar";

const widget = defineWidget<Packets, Requests>("Prototypes and criticisms", (host) => {
  const controls = host.live ? toolbar(host) : undefined;
  const map = mapPanel(host);
  const side = h("div", { class: "ck-side" }, inspector(host), curve(host));
  host.root.append(
    header(host),
    controls?.forward ?? "",
    timeline(host, controls?.back),
    h("div", { class: "ck-main" }, map.element, side),
    host.status.notices,
    galleries(host, map.markAllInView),
    stepList(host),
  );
  host.watch(["_frame"], () => {
    const { warnings, notes } = host.read("_frame");
    host.status.showNotices(
      warnings.map((text) => ({ text })),
      notes,
    );
  });
});

export const { showSaved } = widget;
export default { render: widget.render };
