import { latest } from "../shared/channel";
import { button, type Choices, field, h, menu } from "../shared/dom";
import { numberField } from "./fields";
import type { EstimateHost } from "./protocol";
import { whenShown } from "./watch";

const ORDERS: Choices = [
  ["row", "by row"],
  ["local", "by local MI"],
];

/** The controls that choose a point, and the shortcuts that work within `keys`. */
export function pointControls(host: EstimateHost, keys: HTMLElement): HTMLElement {
  const position = numberField(
    host,
    "Point",
    "_point",
    () => host.read("_point")?.position,
    (position) => host.python.send("choose_point", { position }, latest),
  );
  whenShown(host, "_overview", ({ lastPosition }) => {
    Object.assign(position, { min: 0, max: lastPosition });
  });
  const order = menu("Order", ORDERS, () => {});
  const step = (by: number, byLocalMi = order.value === "local") =>
    host.python.send("step_point", { by, by_local_mi: byLocalMi }, (waiting, next) => ({
      ...next,
      by: waiting.by + next.by,
    }));
  host.onKeys(
    {
      ArrowLeft: () => step(-1),
      ArrowRight: () => step(1),
      ArrowDown: () => step(-1, true),
      ArrowUp: () => step(1, true),
      "[": () => host.python.send("mark_beyond", { above: false }),
      "]": () => host.python.send("mark_beyond", { above: true }),
      // Inside another widget, Esc is left to close the view.
      ...(keys === host.root && { Escape: () => host.python.send("unmark", {}) }),
    },
    keys,
  );
  const previous = button("‹", () => step(-1), { "aria-label": "Previous", title: "Previous (←)" });
  const next = button("›", () => step(1), { "aria-label": "Next", title: "Next (→)" });
  return h(
    "div",
    { class: "ck-row ck-ksg-point" },
    field("Point", position),
    h("div", { class: "ck-joined" }, previous, next, order),
    colour(host),
  );
}

function colour(host: EstimateHost): HTMLElement {
  const toggle = button("Colour by local MI", () => {
    host.python.send("colour_points", { by_local_mi: !host.read("_marking")?.coloured }, latest);
  });
  toggle.classList.add("ck-push");
  whenShown(host, "_marking", ({ coloured }) => {
    toggle.ariaPressed = String(coloured);
  });
  return toggle;
}
