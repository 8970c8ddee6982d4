import embed from "vega-embed";

/** A chart that critickit/charts/offline.py saved. */
export function showSaved(element: HTMLElement, state: Uint8Array): void {
  const { spec, options } = JSON.parse(new TextDecoder().decode(state));
  // The other actions open a window on the network, or write the spec into one unescaped.
  const actions = { export: true, source: false, compiled: false, editor: false };
  // With `ast`, expressions are interpreted, since the page may be forbidden to evaluate text.
  embed(element, spec, { mode: "vega-lite", ast: true, actions, ...options });
}
