import { markedGallery } from "../parts/gallery";
import { mapMenu } from "../parts/map/menus";
import { MapPanel } from "../parts/map/panel";
import { h } from "../shared/dom";
import { defineWidget } from "../shared/host";
import { cardsOnScreen, examples } from "./examples";
import { inspector } from "./inspector";
import type { ComparisonHost, Packets, Requests } from "./protocol";

const widget = defineWidget<Packets, Requests>("What changed?", (host) => {
  const map = new MapPanel(host, () => cardsOnScreen(host), host.live && mapMenu(host));
  host.root.append(
    host.live ? verdict(host) : "", // a saved page opens with it in its own words
    h("div", { class: "ck-main" }, map.element, inspector(host)),
    host.status.notices,
    h(
      "div",
      { class: "ck-galleries" },
      h("div", { class: "ck-examples" }, examples(host, "_more"), examples(host, "_less")),
      markedGallery(host, () => map.markAllInView()).element,
    ),
  );
});

function verdict(host: ComparisonHost): HTMLElement {
  const { sentence, basis } = host.read("_verdict");
  // The figures in brackets step back, so that the claims can be read at a glance.
  const parts = sentence
    .split(/(\([^()]*\))/)
    .map((text, place) => (place % 2 ? h("span", { class: "ck-muted" }, text) : text));
  return h(
    "div",
    {},
    h("h2", { class: "ck-verdict" }, ...parts),
    h("div", { class: "ck-header" }, host.status.over(h("span", { class: "ck-muted" }, basis))),
  );
}

export const { showSaved } = widget;
export default { render: widget.render };
