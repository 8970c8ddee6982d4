import { button, fill, h } from "../../shared/dom";
import type { StepHost } from "../protocol";

/** The Copy as code button, and the drawer in which it shows what was copied. */
export function copyAsCode(host: StepHost): Record<"button" | "drawer", HTMLElement> {
  const drawer = h("div", { class: "ck-drawer ck-code", hidden: true });
  const opener = button("Copy as code", copy, { class: "ck-button ck-quiet" });
  const close = () => {
    drawer.hidden = true;
    opener.focus();
  };

  async function copy(): Promise<void> {
    const code = await host.python.send("code", {});
    if (code === undefined) return;
    // Browsers withhold the clipboard from plain HTTP and from some frames.
    const copied = await navigator.clipboard?.writeText(code).then(
      () => true,
      () => false,
    );
    fill(
      drawer,
      h("pre", { tabindex: 0 }, code),
      h(
        "span",
        { class: "ck-muted" },
        copied ? "Copied." : "Select the code to copy it.",
        " It needs your data in a variable named ",
        h("code", {}, "data"),
        ".",
      ),
      button("Close", close),
    );
    drawer.hidden = false;
  }

  host.watch(["_line"], () => {
    drawer.hidden = true; // it is out of date
  });
  return { button: opener, drawer };
}
