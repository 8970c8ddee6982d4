import { rowList } from "../parts/rowList";
import { defineWidget } from "../shared/host";
import { effectOfK } from "./effect";
import type { Packets, Requests } from "./protocol";
import { settings } from "./settings";
import { estimateView } from "./view";

const widget = defineWidget<Packets, Requests>("Mutual information, point by point", (host) => {
  const view = estimateView(host, {
    settings: host.live ? settings(host) : undefined,
    figure: effectOfK(host),
    whole: true,
  });
  host.root.append(view, host.status.notices, rowList(host));
});

export const { showSaved } = widget;
export default { render: widget.render };
