import { Chart, type View } from "../shared/chart";
import type { Content, EstimateHost, PartName } from "./protocol";

/** SVG is sharper, but the browser repaints thousands of elements slowly. */
const MOST_IN_SVG = 700;
/** Shared by the charts and views, and dropped with the packet that holds the columns. */
const converted = new WeakMap<Columns, object[]>();

type Margins = Record<"left" | "top" | "right" | "bottom", number>;

type Columns = Record<string, ArrayLike<number | string>>;

export interface Options {
  label: string;
  /** Of the plot inside the axes, from its width. */
  height: (width: number) => number;
  connect?: (view: View) => void;
}

/** The height of a small chart. */
export const low = (width: number) => Math.round(Math.min(110, Math.max(68, 0.36 * width)));

/** One of the panel's charts. It takes what it reads from the contents that it is fed. */
export function plot(host: EstimateHost, name: PartName, { label, height, connect }: Options) {
  const { specs, datasets, signals } = host.read("_parts")[name];
  let margins: Margins = { left: 0, top: 0, right: 0, bottom: 0 };
  let last = { key: "", signals: {} };
  const fit = (room: number) => {
    // Vega compares signals by identity, and would redraw all that depends on an equal array.
    const key = JSON.stringify([room, margins]);
    const width = room - margins.left - margins.right;
    const size = { width, height: height(width), [`${name}_size`]: [width, height(width)] };
    if (key !== last.key) last = { key, signals: { ...size, padding: margins } };
    return last.signals;
  };
  const crowded = (host.read("_overview")?.drawn ?? 0) > MOST_IN_SVG;
  const chart: Chart = new Chart(host, {
    label,
    fit,
    renderer: crowded ? "canvas" : "svg",
    connect: (view) => {
      Object.assign(chart.element, { view }); // a canvas has no other record of what it drew
      connect?.(view);
    },
  });
  chart.element.classList.add(`ck-ksg-${name}`);

  let shown: unknown[] = [];
  const feed = (contents: (Content | undefined)[]) => {
    const data = contents.flatMap((each) => only(datasets, each?.data ?? {}));
    const values = contents.flatMap((each) => only(signals, each?.signals ?? {}));
    const next = [...data, ...values].map(([, value]) => value);
    if (next.every((value, place) => value === shown[place])) return;
    shown = next;
    const named = Object.fromEntries(values);
    margins = (named[`${name}_margins`] as Margins | undefined) ?? margins;
    chart.show(specs, {
      data: Object.fromEntries(data.map(([key, columns]) => [key, records(columns)])),
      signals: named,
    });
  };
  return { element: chart.element, feed };
}

function only<Value>(names: string[], values: Record<string, Value>): [string, Value][] {
  return Object.entries(values).filter(([name]) => names.includes(name));
}

function records(columns: Columns): object[] {
  const known = converted.get(columns);
  if (known) return known;
  const entries = Object.entries(columns);
  const rows = Array.from({ length: entries[0]?.[1].length ?? 0 }, (_, row) =>
    Object.fromEntries(entries.map(([name, values]) => [name, values[row]])),
  );
  converted.set(columns, rows);
  return rows;
}
