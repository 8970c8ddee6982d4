import cleaning from "../cleaning";
import { smallButton } from "../parts/paging";
import { once } from "../shared/channel";
import { fill, h } from "../shared/dom";
import type { Model } from "../shared/model";
import type { SelectionHost } from "./protocol";

/** What the widget itself answers, for the cleaning view too. */
const COMMON = new Set(["stop", "recall", "resend", "stop_background"]);

/** The cleaning view, once the data has been audited. It has keys and steps of its own. */
export function findings(host: SelectionHost) {
  const title = "Findings";
  const bar = h("div", { class: "ck-row ck-gallery-bar" });
  const element = h("section", { "aria-label": title }, bar);
  let remove: (() => void) | undefined;
  /** Where the focus was when the audit was asked for. If it is still there, it moves in. */
  let opener: Element | null = null;
  const enter = () =>
    element.querySelector<HTMLElement>(".ck-root")?.focus({ preventScroll: true });
  const open = () => {
    opener = document.activeElement;
    if (remove) enter();
    else host.python.send("audit", {}, once);
  };

  host.watch(["_findings"], () => {
    const { state, refusal } = host.read("_findings");
    const waiting = "Looking for typos, odd values, doubtful labels and twins…";
    const text = { idle: "The data has not been audited.", running: waiting, refused: refusal };
    element.classList.toggle("ck-needless", !host.live && state !== "done");
    bar.hidden = state === "done";
    if (state !== "done") {
      fill(
        bar,
        h("span", { class: "ck-muted", role: "status" }, text[state]),
        state === "idle" && smallButton("Audit the data", open),
      );
    } else if (!remove) {
      remove = cleaning.render({ model: nested(host), el: element });
      if (opener === document.activeElement) enter();
    }
  });
  host.signal.addEventListener("abort", () => remove?.());
  return { title, element, open };
}

/** The cleaning view's model. Its packets lie within `_findings`, and its requests go as `clean`. */
function nested(host: SelectionHost): Model {
  const { model } = host;
  const own = (name: string) => name in host.read("_findings").view;
  const outer = (event: string) => (own(event.replace("change:", "")) ? "change:_findings" : event);
  const send = (message: { id: string; type: string; args: unknown }) => {
    const { id, type, args } = message;
    model.send?.(COMMON.has(type) ? message : { id, type: "clean", args: { request: type, args } });
  };
  return {
    get: (name) =>
      own(name)
        ? { text: JSON.stringify(host.read("_findings").view[name]), buffers: [] }
        : model.get(name),
    on: (event, callback) => model.on(outer(event), callback),
    off: (event, callback) => model.off(outer(event), callback),
    send: model.send && send,
    set: (name, value) => model.set?.(name, value),
    save_changes: () => model.save_changes?.(),
  };
}
