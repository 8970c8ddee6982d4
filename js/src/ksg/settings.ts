import { latest } from "../shared/channel";
import { button, type Choices, field, h, setChoices } from "../shared/dom";
import { numberField } from "./fields";
import type { Estimator, KSGHost } from "./protocol";

const ESTIMATORS: Estimator[] = ["ksg1", "ksg2"];
const [NOTHING, AS_PASSED] = ["nothing", "passed"];

/** The controls that change the estimate. */
export function settings(host: KSGHost): HTMLElement {
  const named = host.read("_settings").columns.length > 0;
  const menus = named ? (["x", "y", "given"] as const).map((each) => variable(host, each)) : [];
  const k = count(host, "k", 1, (k) => host.python.send("set_k", { k }, latest));
  return h(
    "div",
    { class: "ck-row ck-ksg-settings" },
    ...menus,
    ...time(host),
    k,
    estimators(host),
    test(host),
  );
}

function variable(host: KSGHost, argument: "x" | "y" | "given"): HTMLElement {
  const select = h("select", { class: "ck-input", "aria-label": argument });
  const show = () => {
    const { columns, [argument]: chosen } = host.read("_settings");
    const choices: Choices = columns.map((name, place) => [String(place), name]);
    if (chosen.column === null && chosen.name) choices.unshift([AS_PASSED, chosen.name]);
    if (argument === "given") choices.unshift([NOTHING, "nothing"]);
    setChoices(select, choices, String(chosen.column ?? (chosen.name ? AS_PASSED : NOTHING)));
    select.title = chosen.name;
  };
  host.bind(select, ["_settings"], show, async () => {
    if (select.value === AS_PASSED) return;
    const column = select.value === NOTHING ? null : Number(select.value);
    await host.python.send("set_variable", { argument, column });
  });
  return field(argument, select);
}

function time(host: KSGHost): HTMLElement[] {
  return (["lag", "past"] as const).map((name) =>
    count(host, name, name === "past" ? 0 : null, (value) =>
      host.python.send(`set_${name}`, { rows: value }, latest),
    ),
  );
}

function count(
  host: KSGHost,
  name: "k" | "lag" | "past",
  least: number | null,
  enter: (value: number) => Promise<unknown>,
): HTMLElement {
  const value = () => host.read("_settings")[name];
  const input = numberField(host, name, "_settings", value, enter);
  if (least !== null) input.min = String(least);
  const labelled = field(name, input);
  host.watch(["_settings"], () => {
    labelled.hidden = value() === null;
  });
  return labelled;
}

function estimators(host: KSGHost): HTMLElement {
  const group = h("div", { class: "ck-joined", role: "group", "aria-label": "Estimator" });
  for (const estimator of ESTIMATORS) {
    const choose = () => host.python.send("set_estimator", { estimator }, latest);
    const each = group.appendChild(button(estimator.toUpperCase(), choose));
    host.watch(["_settings"], () => {
      const chosen = host.read("_settings").estimator;
      each.ariaPressed = String(chosen === estimator);
      group.hidden = chosen === null;
    });
  }
  return group;
}

function test(host: KSGHost): HTMLElement {
  const tested = () => host.read("_settings").tested;
  const toggle = button(
    "p-value",
    () => host.python.send("set_test", { tested: !tested() }, latest),
    {
      title: "Test the estimate against chance",
    },
  );
  host.watch(["_settings"], () => {
    toggle.ariaPressed = String(tested());
  });
  return toggle;
}
