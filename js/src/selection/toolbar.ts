import { more, playButton } from "../parts/steps/controls";
import { once } from "../shared/channel";
import { button, enable, h } from "../shared/dom";
import type { Rule, SelectionHost } from "./protocol";
import { symbol } from "./symbols";

const SIDES = {
  both: "either side",
  under: "under-represented",
  over: "over-represented",
  far: "rare kinds (far)",
};

/** The buttons that take steps, and their keys. */
export function toolbar(host: SelectionHost): HTMLElement {
  const add = (type: "add_prototypes" | "add_criticisms") => () =>
    host.python.send(type, { count: 1 }, more);
  const prototype = button(symbol("prototype"), add("add_prototypes"), {
    class: "ck-button ck-primary",
  });
  const criticism = button(symbol("criticism"), add("add_criticisms"));
  prototype.append("Add prototype");
  criticism.append("Add criticism");

  const side = h(
    "select",
    { class: "ck-input", "aria-label": "Which rows to criticise" },
    ...Object.entries(SIDES).map(([value, label]) => h("option", { value }, label)),
  );
  host.bind(
    side,
    ["_settings"],
    () => (side.value = host.read("_settings").rule.side),
    () => host.python.send("rule", { side: side.value as Rule["side"] }),
  );

  const refine = button("Refine", () => host.python.send("refine", {}, once), {
    title: "Swap prototypes for rows that match the data better. Those picked by hand stay.",
  });
  const tune = button("Tune", () => host.python.send("tune", {}, once), {
    title: "Choose how near two rows must be to count as alike, so that the groups are tightest",
  });
  const hint = h("span", { class: "ck-hint ck-clip" });

  host.onKeys({
    p: add("add_prototypes"),
    c: add("add_criticisms"),
    Escape: () => host.python.send("focus", { position: null }),
  });
  host.watch(["_marks", "_heading"], () => {
    const some = Boolean(host.read("_marks").badges[0]?.rows.length);
    for (const each of [criticism, refine]) enable(each, some);
    enable(tune, host.read("_heading").tunable);
    hint.title = host.read("_heading").hint;
    hint.textContent = hint.title && "Tuning would clearly help here.";
    tune.classList.toggle("ck-advised", Boolean(hint.title));
  });

  return h(
    "div",
    { class: "ck-row" },
    prototype,
    h("span", { class: "ck-joined" }, criticism, side),
    playButton(host),
    h("span", { class: "ck-joined" }, refine, tune),
    hint,
  );
}
