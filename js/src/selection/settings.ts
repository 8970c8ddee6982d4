import { latest } from "../shared/channel";
import { field, h, menu, setChoices } from "../shared/dom";
import type { Plugin, SelectionHost, Typed } from "./protocol";

const REST_MS = 300;

export function settings(host: SelectionHost): HTMLElement {
  // A refused change leaves the traits as they were, so the controls are put back by hand.
  const change = (request: Promise<unknown>) =>
    request.then((reply) => reply === undefined && draw());
  const plugin = (kind: Plugin, label: string) =>
    menu(label, [], (name) => change(host.python.send(kind, { name }, latest)));
  const menus = {
    kernel: plugin("kernel", "Kernel"),
    projection: plugin("projection", "Map"),
    preview: plugin("preview", "Preview"),
  };

  const setGamma = (gamma: Typed) => change(host.python.send("gamma", { gamma }, latest));
  const gamma = numberField(setGamma);
  // Powers of ten of the default width. Each change is a step, so it is sent once at rest.
  const bandwidth = h("input", { type: "range", min: -1, max: 1, step: 0.05 });
  let resting = 0;
  bandwidth.addEventListener("change", () => {
    const wanted = (host.read("_settings").defaultGamma ?? 1) / 100 ** bandwidth.valueAsNumber;
    clearTimeout(resting);
    resting = window.setTimeout(() => setGamma(Number(wanted.toPrecision(3))), REST_MS);
  });
  const bandwidthField = field("Bandwidth", bandwidth);
  const gammaField = field("gamma", gamma);

  const regularizer = menu(
    "Regulariser",
    [
      ["logdet", "log det"],
      ["iterative", "iterative"],
      ["", "none"],
    ],
    (name) => change(host.python.send("rule", { regularizer: name || null })),
  );
  const diversity = numberField((diversity) => change(host.python.send("rule", { diversity })));

  function draw(): void {
    const now = host.read("_settings");
    for (const kind of ["kernel", "projection", "preview"] as const) {
      const { names, chosen } = now[kind];
      setChoices(
        menus[kind],
        names.map((name) => [name, name]),
        chosen,
      );
    }
    gammaField.hidden = now.gamma === null;
    bandwidthField.hidden = now.defaultGamma === null;
    gamma.value = String(Number(now.gamma?.toPrecision(3) ?? 0));
    const width = Math.sqrt((now.defaultGamma ?? 1) / (now.gamma ?? 1));
    bandwidth.valueAsNumber = Math.log10(width);
    bandwidth.ariaValueText = bandwidth.title = `${width.toPrecision(2)} times the default width`;
    regularizer.value = now.rule.regularizer ?? "";
    diversity.value = String(now.rule.diversity);
    diversity.disabled = now.rule.regularizer !== "logdet";
  }
  host.watch(["_settings"], draw);

  const group = (title: string, ...fields: HTMLElement[]) => [
    h("span", { class: "ck-heading" }, title),
    h("div", { class: "ck-row" }, ...fields),
  ];
  return h(
    "div",
    { class: "ck-drawer ck-settings", hidden: true },
    ...group("Similarity", field("Kernel", menus.kernel), bandwidthField, gammaField),
    ...group("Criticisms", field("Regulariser", regularizer), field("Diversity weight", diversity)),
    ...group("Display", field("Map", menus.projection), field("Preview", menus.preview)),
  );
}

/** A text field, since a number field's arrows would add 1 to a gamma of 0.0004. */
function numberField(change: (value: Typed) => void): HTMLInputElement {
  const input = h("input", { class: "ck-input", inputmode: "decimal" });
  input.addEventListener("change", () => {
    const value = input.value.trim() === "" ? Number.NaN : Number(input.value);
    change(Number.isFinite(value) ? value : input.value); // Python says what is wrong with text
  });
  return input;
}
