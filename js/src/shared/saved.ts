import type { Model } from "./model";

/** What critickit/widgets/page.py writes. */
interface Recording {
  constants: Record<string, unknown>;
  /** Packets by key, with each buffer as a range of the bytes that follow. */
  shelf: Record<string, { text: string; buffers: [start: number, end: number][] }>;
  /** For each step that was kept, the key of each of its packets. */
  screens: Record<number, Record<string, string>>;
  shown: number;
}

/** The model of a saved page, which has no Python behind it. */
export function savedModel(state: Uint8Array): Model {
  const end = state.indexOf(0);
  const recording: Recording = JSON.parse(new TextDecoder().decode(state.subarray(0, end)));
  const bytes = state.subarray(end + 1);
  const values = new Map(Object.entries(recording.constants));
  for (const [key, { text, buffers }] of Object.entries(recording.shelf)) {
    values.set(key, { text, buffers: buffers.map((range) => bytes.subarray(...range)) });
  }

  const steps = Object.keys(recording.screens).map(Number); // whole-number keys come in order
  let shown = recording.shown;
  const keys = () => recording.screens[shown] ?? {};
  const changes = new EventTarget();
  const goto = (wanted: number) => {
    const before = keys();
    // A step that was left out is passed over, in the direction of travel.
    const forwards = steps.find((step) => step >= wanted) ?? steps.at(-1);
    const backwards = steps.findLast((step) => step <= wanted) ?? steps[0];
    shown = (wanted > shown ? forwards : backwards) ?? shown;
    for (const [name, key] of Object.entries(keys())) {
      if (key !== before[name]) changes.dispatchEvent(new Event(`change:${name}`));
    }
  };
  return {
    get: (name) => values.get(keys()[name] ?? name),
    on: (event, callback) => changes.addEventListener(event, callback as () => void),
    off: (event, callback) => changes.removeEventListener(event, callback as () => void),
    replay: steps.length > 1 ? { goto } : undefined,
  };
}
