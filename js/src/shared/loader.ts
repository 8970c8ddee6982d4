// What anywidget loads in place of a widget's bundle. critickit/widgets/base.py says why.
import type { Model } from "./model";
import { type Manager, rescue } from "./rescue";

interface View {
  model: Model;
  el: HTMLElement;
}
type Bundle = { default: { render(view: View): () => void } };

const RESCUES_MS = [500, 5000];
const FIRST_WAIT_MS = 3000;
const LONGEST_WAIT_MS = 30_000;
const WAITING = "Loading the widget. It needs its kernel: after a restart, run the cell again.";

/** Each widget has a copy of this module, so the bundles that are loaded are kept on the page. */
const page = globalThis as { critickitBundles?: Map<unknown, Promise<Bundle>> };
page.critickitBundles ??= new Map();
const bundles = page.critickitBundles;

async function load(code: DataView<ArrayBuffer>): Promise<Bundle> {
  const text = new Blob([code]).stream().pipeThrough(new DecompressionStream("gzip"));
  const headers = { "Content-Type": "text/javascript" };
  const url = URL.createObjectURL(await new Response(text, { headers }).blob());
  return import(url).finally(() => URL.revokeObjectURL(url));
}

let rendered = false;

function initialize({ model }: { model: Model & { widget_manager?: Manager } }): void {
  for (const wait of RESCUES_MS) {
    setTimeout(() => rendered || rescue(model.widget_manager, model.get("_model_id")), wait);
  }
}

function render({ model, el }: View): () => void {
  rendered = true;
  let timer = 0;
  let removed = false;
  let remove: (() => void) | undefined;

  const ask = (wait: number) => {
    timer = window.setTimeout(() => {
      el.textContent = WAITING;
      ask(Math.min(2 * wait, LONGEST_WAIT_MS));
    }, wait);
    model.send?.({ wanted: "_code" });
  };
  const start = async () => {
    clearTimeout(timer);
    model.off("change:_code", start);
    const name = model.get("_bundle");
    const bundle = bundles.get(name) ?? load(model.get("_code") as DataView<ArrayBuffer>);
    bundles.set(name, bundle);
    const widget = (await bundle).default;
    if (removed) return;
    el.replaceChildren();
    remove = widget.render({ model, el });
  };

  if (model.get("_code")) start();
  else {
    model.on("change:_code", start);
    ask(FIRST_WAIT_MS);
  }
  return () => {
    removed = true;
    clearTimeout(timer);
    model.off("change:_code", start);
    remove?.();
  };
}

export default { initialize, render };
