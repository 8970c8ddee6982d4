import { fill, h } from "../shared/dom";
import { defineWidget } from "../shared/host";
import { controls } from "./controls";
import { figures } from "./figures";
import type { Method, Packets, Panel, Requests } from "./protocol";
import { formula } from "./story";

const METHODS: Record<Method, string> = {
  ksg1: "KSG1",
  ksg2: "KSG2",
  conditional: "conditional KSG1",
  ross: "Ross’s estimator",
  counts: "plain counts",
};

function headline(host: Panel): HTMLElement {
  const element = h("p", { class: "ck-ksg-headline" });
  host.watch(["_overview"], () => {
    const { title, value, method, k } = host.read("_overview");
    const how = method === "counts" ? METHODS[method] : `${METHODS[method]}, k = ${k}`;
    const toldByControls = host.live && method.startsWith("ksg");
    fill(element, `${title} = `, h("b", {}, value), !toldByControls && h("small", {}, ` ${how}`));
  });
  return element;
}

function showNotices(host: Panel): void {
  const { warnings, notes } = host.read("_overview");
  const lasting = warnings.map(({ text, doubt }) =>
    host.live && doubt !== null
      ? { text, show: () => host.python.send("show_doubt", { doubt }) }
      : { text },
  );
  host.status.showNotices(lasting, notes);
}

const widget = defineWidget<Packets, Requests>("Mutual information, point by point", (host) => {
  const [variables, ...settings] = host.live ? controls(host) : [];
  host.root.append(
    h("div", { class: "ck-row" }, headline(host), variables),
    ...settings,
    figures(host),
    formula(host),
    host.status.notices,
  );
  host.watch(["_overview"], () => showNotices(host));
});

export const { showSaved } = widget;
export default { render: widget.render };
