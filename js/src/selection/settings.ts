import { mapMenu } from "../parts/map/menus";
import { latest } from "../shared/channel";
import { field, h, setChoices } from "../shared/dom";
import type { Packets, Rule, SelectionHost, Typed } from "./protocol";

type Plugin = "kernel" | "preview";

type Settings = Packets["_settings"];
const REST_MS = 300;
const REGULARIZERS = { logdet: "logdet (spreads them out)", iterative: "iterative", "": "none" };

export function settings(host: SelectionHost): HTMLElement {
  const bound = <Control extends HTMLElement>(
    control: Control,
    show: (control: Control, now: Settings) => void,
    change: (control: Control) => Promise<unknown> | undefined,
  ) => {
    host.bind(
      control,
      ["_settings"],
      () => show(control, host.read("_settings")),
      () => change(control),
    );
    return control;
  };
  const menu = (label: string) => h("select", { class: "ck-input", "aria-label": label });
  // Text fields, since a number field's arrows would add 1 to a gamma of 0.0004.
  const numberField = () => h("input", { class: "ck-input", inputmode: "decimal" });

  const plugin = (kind: Plugin, label: string) =>
    field(
      label,
      bound(
        menu(label),
        (control, now) =>
          setChoices(
            control,
            now[kind].names.map((name) => [name, name]),
            now[kind].chosen,
          ),
        ({ value }) => host.python.send(kind, { name: value }, latest),
      ),
    );

  const setGamma = (gamma: Typed) => host.python.send("gamma", { gamma }, latest);
  const gamma = bound(
    numberField(),
    (control, now) => (control.value = String(Number(now.gamma?.toPrecision(3) ?? 0))),
    (control) => setGamma(typed(control)),
  );
  // Powers of ten of the default width. Each change is a step, so it is sent once at rest.
  const bandwidth = bound(
    h("input", { type: "range", min: -1, max: 1, step: 0.05 }),
    (control, now) => {
      const width = Math.sqrt((now.defaultGamma ?? 1) / (now.gamma ?? 1));
      control.valueAsNumber = Math.log10(width);
      control.ariaValueText = control.title = `${width.toPrecision(2)} times the default width`;
    },
    async (control) => {
      const power = control.valueAsNumber;
      await new Promise((wake) => setTimeout(wake, REST_MS));
      const wanted = (host.read("_settings").defaultGamma ?? 1) / 100 ** power;
      return power === control.valueAsNumber && setGamma(Number(wanted.toPrecision(3)));
    },
  );

  const regularizer = bound(
    menu("Regularizer"),
    (control, now) => setChoices(control, Object.entries(REGULARIZERS), now.rule.regularizer ?? ""),
    ({ value }) =>
      host.python.send("rule", { regularizer: (value || null) as Rule["regularizer"] }),
  );
  const diversity = bound(
    numberField(),
    (control, now) => (control.value = String(now.rule.diversity)),
    (control) => host.python.send("rule", { diversity: typed(control) }),
  );

  const [bandwidthField, gammaField] = [field("Bandwidth", bandwidth), field("gamma", gamma)];
  host.watch(["_settings"], () => {
    const now = host.read("_settings");
    gammaField.hidden = now.gamma === null;
    bandwidthField.hidden = now.defaultGamma === null;
    regularizer.disabled = now.rule.side === "far";
    diversity.disabled = regularizer.disabled || now.rule.regularizer !== "logdet";
  });

  const group = (title: string, ...fields: HTMLElement[]) => [
    h("span", { class: "ck-heading" }, title),
    h("div", { class: "ck-row" }, ...fields),
  ];
  return h(
    "div",
    { class: "ck-drawer ck-settings", hidden: true },
    ...group("Similarity", plugin("kernel", "Kernel"), bandwidthField, gammaField),
    ...group("Criticisms", field("Regularizer", regularizer), field("Diversity weight", diversity)),
    ...group("Display", mapMenu(host), plugin("preview", "Preview")),
  );
}

/** Python says what is wrong with text that is no number. */
function typed({ value }: HTMLInputElement): Typed {
  return value.trim() !== "" && Number.isFinite(Number(value)) ? Number(value) : value;
}
