import { copyAsCode } from "../parts/steps/code";
import { button, h } from "../shared/dom";
import type { SelectionHost } from "./protocol";
import { settings } from "./settings";

/** The heading, with the two drawers that open under it: the code, and the settings. */
export function header(host: SelectionHost): HTMLElement {
  const heading = h("span", { class: "ck-muted ck-clip" });
  const bar = h("div", { class: "ck-header" }, host.status.over(heading));
  host.watch(["_heading"], () => {
    heading.textContent = heading.title = host.read("_heading").text;
  });
  if (!host.live) return bar;

  const options = settings(host);
  const toggle = button(
    "Settings",
    () => {
      options.hidden = !options.hidden;
      toggle.ariaExpanded = String(!options.hidden);
    },
    { class: "ck-button ck-quiet", "aria-expanded": "false" },
  );
  const code = copyAsCode(host);
  bar.append(code.button, toggle);
  return h("div", {}, bar, options, code.drawer);
}
