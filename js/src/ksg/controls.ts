import { latest } from "../shared/channel";
import { button, type Choices, field, h, menu, setChoices } from "../shared/dom";
import type { Panel } from "./protocol";

/** The variables, k, the estimator and the chosen point, with their keys. */
export function controls(host: Panel): HTMLElement[] {
  return [
    variables(host),
    h("div", { class: "ck-row ck-ksg-controls" }, ...settings(host), ...point(host)),
  ];
}

function variables(host: Panel): HTMLElement {
  const row = h("div", { class: "ck-row ck-push" });
  if (!host.read("_menus")) return row;
  for (const side of ["x", "y"] as const) {
    const show = () => {
      const menus = host.read("_menus");
      if (!menus) return;
      const choices: Choices = menus.columns.map((name, place) => [String(place), name]);
      const chosen = menus.columns.indexOf(menus[side]);
      // An array, or several columns, is in no menu.
      if (chosen < 0) choices.unshift(["-1", menus[side]]);
      setChoices(select, choices, String(chosen));
    };
    const select = menu(side, [], (column) => {
      host.python.send("set_variable", { side, column: Number(column) }).then(show);
    });
    host.watch(["_menus"], show);
    row.append(field(side, select));
  }
  return row;
}

function settings(host: Panel): HTMLElement[] {
  const k = numberField(host, "k", {
    value: () => host.read("_overview").k,
    enter: (k) => host.python.send("set_k", { k }, latest),
  });
  k.min = "1";
  const estimators = ["ksg1", "ksg2"].map((estimator) =>
    button(estimator.toUpperCase(), () => host.python.send("set_estimator", { estimator }, latest)),
  );
  const joined = h(
    "div",
    { class: "ck-joined", role: "group", "aria-label": "Estimator" },
    ...estimators,
  );
  const labelled = field("k", k);
  host.watch(["_overview"], () => {
    const { method } = host.read("_overview");
    labelled.hidden = method === "counts";
    joined.hidden = !method.startsWith("ksg");
    for (const each of estimators) {
      each.ariaPressed = String(each.textContent?.toLowerCase() === method);
    }
  });
  return [labelled, joined];
}

function point(host: Panel): HTMLElement[] {
  const position = numberField(host, "Point", {
    value: () => host.read("_point").position,
    enter: (position) => host.python.send("choose", { position }, latest),
  });
  Object.assign(position, { min: 0, max: host.read("_overview").lastPosition });
  const orders: Choices = [
    ["row", "by row"],
    ["local", "by local MI"],
  ];
  const order = menu("Order", orders, () => {});
  const step = (by: number, byLocalMi = order.value === "local") =>
    host.python.send("step", { by, by_local_mi: byLocalMi }, (waiting, next) => ({
      ...next,
      by: waiting.by + next.by,
    }));
  host.onKeys({
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    ArrowDown: () => step(-1, true),
    ArrowUp: () => step(1, true),
    "[": () => host.python.send("brush_beyond", { above: false }),
    "]": () => host.python.send("brush_beyond", { above: true }),
    Escape: () => host.python.send("clear_brush", {}),
  });

  const colour = button("Colour by local MI", () => {
    host.python.send("colour", { by_local_mi: !host.read("_marking").coloured }, latest);
  });
  colour.classList.add("ck-push");
  host.watch(["_marking"], () => {
    colour.ariaPressed = String(host.read("_marking").coloured);
  });
  const previous = button("‹", () => step(-1), { "aria-label": "Previous", title: "Previous (←)" });
  const next = button("›", () => step(1), { "aria-label": "Next", title: "Next (→)" });
  const stepper = h("div", { class: "ck-joined" }, previous, next, order);
  return [h("div", { class: "ck-row" }, field("Point", position), stepper), colour];
}

interface Binding {
  value: () => number | null;
  enter: (value: number) => Promise<unknown>;
}

/** Shows Python's value, and goes back to it when an entry is refused. */
function numberField(host: Panel, name: string, { value, enter }: Binding): HTMLInputElement {
  const input = h("input", { class: "ck-input", type: "number", "aria-label": name });
  let unanswered = 0;
  const show = () => {
    if (unanswered === 0) input.value = String(value() ?? "");
  };
  input.addEventListener("change", async () => {
    if (input.value !== "") {
      unanswered++;
      await enter(input.valueAsNumber);
      unanswered--;
    }
    show();
  });
  host.watch(["_overview", "_point"], show);
  return input;
}
