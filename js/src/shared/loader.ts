// What anywidget loads in place of a widget's bundle. critickit/widgets/base.py says why.
import type { Model } from "./model";
import { type Manager, rescue } from "./rescue";

interface View {
  model: Model;
  el: HTMLElement;
}
type Module = { default: { render(view: View): () => void } };

/** One kind of widget's code and styles, which the first model to get them supplies for all. */
interface Bundle {
  loaded: Promise<{ module: Module; css: string }>;
  supply(loaded: Bundle["loaded"]): void;
  supplied?: true;
  asked?: true;
}

const RESCUES_MS = [500, 5000];
const FIRST_WAIT_MS = 3000;
const LONGEST_WAIT_MS = 30_000;
const WAITING = "Loading the widget. It needs its kernel: after a restart, run the cell again.";

/** Each widget has a copy of this module, so the bundles are kept on the page. */
const page = globalThis as { critickitBundles?: Map<unknown, Bundle> };
page.critickitBundles ??= new Map();
const bundles = page.critickitBundles;

function bundleOf(model: Model): Bundle {
  const digest = model.get("_bundle");
  let supply!: Bundle["supply"];
  const loaded: Bundle["loaded"] = new Promise((resolve) => (supply = resolve));
  const bundle = bundles.get(digest) ?? { loaded, supply };
  bundles.set(digest, bundle);
  return bundle;
}

async function load(model: Model): Bundle["loaded"] {
  const { js, css } = model.get("_code") as { js: DataView<ArrayBuffer>; css: string };
  const text = new Blob([js]).stream().pipeThrough(new DecompressionStream("gzip"));
  const parts = [await new Response(text).blob(), "\nexport default bundle.default;"];
  const url = URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));
  const module = await import(url).finally(() => URL.revokeObjectURL(url));
  return { module, css };
}

function ask(model: Model, bundle: Bundle): void {
  if (bundle.supplied) return;
  bundle.asked = true;
  model.send?.({ wanted: "_code" });
}

let rendered = false;

function initialize({ model }: { model: Model & { widget_manager?: Manager } }): void {
  const bundle = bundleOf(model);
  const take = () => {
    if (bundle.supplied || !model.get("_code")) return;
    bundle.supplied = true;
    bundle.supply(load(model));
  };
  model.on("change:_code", take);
  take();

  const restoredId = model.get("_model_id");
  if (!restoredId) return;
  if (!bundle.asked) ask(model, bundle);
  for (const wait of RESCUES_MS) {
    setTimeout(() => rendered || rescue(model.widget_manager, restoredId), wait);
  }
}

function render({ model, el }: View): () => void {
  rendered = true;
  const bundle = bundleOf(model);
  let timer = 0;
  let removed = false;
  let remove: (() => void) | undefined;

  const askAgain = (wait: number) => {
    timer = window.setTimeout(() => {
      if (bundle.supplied) return;
      el.textContent = WAITING;
      askAgain(Math.min(2 * wait, LONGEST_WAIT_MS));
      ask(model, bundle);
    }, wait);
  };
  askAgain(FIRST_WAIT_MS);
  if (!bundle.asked) ask(model, bundle);
  bundle.loaded.then(({ module, css }) => {
    if (removed) return;
    // In the view itself, since marimo loses anywidget's `_css` at a reload.
    el.replaceChildren(Object.assign(document.createElement("style"), { textContent: css }));
    remove = module.default.render({ model, el });
  });
  return () => {
    removed = true;
    clearTimeout(timer);
    remove?.();
  };
}

export default { initialize, render };
