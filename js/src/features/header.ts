import { glyph } from "../parts/glyphs";
import { copyAsCode } from "../parts/steps/code";
import { more, playButton } from "../parts/steps/controls";
import { button, enable, fill, h } from "../shared/dom";
import type { FeatureHost } from "./protocol";

export function header(host: FeatureHost): HTMLElement {
  const heading = h("span", { class: "ck-muted ck-clip" });
  host.watch(["_heading"], () => {
    heading.textContent = heading.title = host.read("_heading").text;
  });
  const code = host.live ? copyAsCode(host) : undefined;
  const bar = h("div", { class: "ck-header" }, host.status.over(heading), code?.button);
  return h("div", {}, bar, code?.drawer);
}

export function toolbar(host: FeatureHost): HTMLElement {
  const addOne = () => host.python.send("add_features", { count: 1 }, more);
  const add = button(glyph("circle"), addOne, { class: "ck-button ck-primary", title: "A" });
  add.append("Add column");
  const close = () => {
    // The focus must not go with the view, or the next key would be the notebook's.
    if (document.activeElement?.closest(".ck-opened")) host.root.focus({ preventScroll: true });
    host.python.send("open", { place: null });
  };
  host.onKeys({ a: addOne, Escape: close });
  host.watch(["_columns"], () => enable(add, host.read("_columns").eligible.length > 0));
  return h("div", { class: "ck-row" }, add, playButton(host));
}

/** One sentence on what comes next, or why nothing should. */
export function outlook(host: FeatureHost): HTMLElement {
  const element = h("p", { class: "ck-outlook", "aria-live": "polite" });
  const resume = button("Estimate them", () => host.python.send("estimate", {}));
  host.watch(["_heading"], () => {
    const { outlook, estimated } = host.read("_heading");
    fill(element, h("span", {}, outlook), !estimated && resume);
  });
  return element;
}
