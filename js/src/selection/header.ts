import { button, fill, h } from "../shared/dom";
import type { SelectionHost } from "./protocol";
import { settings } from "./settings";

/** The heading, with the two drawers that open under it: the code, and the settings. */
export function header(host: SelectionHost): HTMLElement {
  const heading = h("span", { class: "ck-muted ck-clip ck-grow" });
  const bar = h("div", { class: "ck-header" }, heading);
  host.watch(["_frame"], () => {
    heading.textContent = heading.title = host.read("_frame").heading;
  });
  if (!host.live) return bar;

  const options = settings(host);
  const toggle = button(
    "Settings",
    () => {
      options.hidden = !options.hidden;
      toggle.ariaExpanded = String(!options.hidden);
    },
    { "aria-expanded": "false" },
  );
  const code = h("div", { class: "ck-drawer ck-code", hidden: true });
  const copy = button("Copy as code", () => showCode(host, code, copy));
  host.watch(["_frame"], () => {
    code.hidden = true; // it is out of date
  });
  bar.append(copy, toggle);
  return h("div", {}, bar, options, code);
}

async function showCode(host: SelectionHost, drawer: HTMLElement, opener: HTMLElement) {
  const code = await host.python.send("code", {});
  if (code === undefined) return;
  // Browsers withhold the clipboard from plain HTTP and from some frames.
  const copied = await navigator.clipboard?.writeText(code).then(
    () => true,
    () => false,
  );
  const close = () => {
    drawer.hidden = true;
    opener.focus();
  };
  fill(
    drawer,
    h("pre", { tabindex: 0 }, code),
    h("span", { class: "ck-muted" }, copied ? "Copied." : "Select the code to copy it."),
    button("Close", close),
  );
  drawer.hidden = false;
}
