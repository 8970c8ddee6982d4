import { fill, h } from "../shared/dom";
import { figures } from "./figures";
import { pointControls } from "./point";
import type { EstimateHost } from "./protocol";
import { story } from "./story";
import { whenShown } from "./watch";

/** What a widget may add: controls under the headline, and one more small figure. */
interface Additions {
  settings?: HTMLElement;
  figure?: HTMLElement;
  /** The view is the whole widget, so its keys work everywhere and it holds the status line. */
  whole?: boolean;
}

/** An estimate, point by point. It is hidden while there is none. Its styles are in view.css. */
export function estimateView(host: EstimateHost, additions: Additions = {}): HTMLElement {
  const element = h("div", { class: "ck-ksg", tabindex: -1 });
  host.watch(["_overview"], () => {
    element.hidden = host.read("_overview") === null;
    if (element.hidden || element.hasChildNodes()) return;
    fill(
      element,
      headline(host, additions.whole),
      sentences(host, "views"),
      additions.settings,
      host.live && pointControls(host, additions.whole ? host.root : element),
      figures(host, additions.figure),
      story(host, additions.whole),
      sentences(host, "footnotes"),
    );
  });
  return element;
}

function headline(host: EstimateHost, withStatus = false): HTMLElement {
  const result = h("p", { class: "ck-ksg-result" });
  const how = h("span", { class: "ck-muted" });
  whenShown(host, "_overview", ({ title, value, correlation, method }) => {
    fill(result, `${title} = `, h("b", {}, value), " ", h("span", {}, correlation));
    how.textContent = method;
  });
  const beside = withStatus ? host.status.over(how) : how;
  return h("div", { class: "ck-row ck-ksg-headline" }, result, beside);
}

function sentences(host: EstimateHost, kind: "views" | "footnotes"): HTMLElement {
  const element = h("p", { class: `ck-muted ck-ksg-${kind}` });
  whenShown(host, "_overview", (overview) => {
    element.hidden = overview[kind].length === 0;
    element.textContent = overview[kind].join(" ");
  });
  return element;
}
