import { Chart, type View } from "../shared/chart";
import type { Columns, Panel, PartName } from "./protocol";

const PACKETS = ["_overview", "_point", "_marking"] as const;
/** SVG is sharper, but the browser repaints thousands of elements slowly. */
const MOST_IN_SVG = 700;
/** Shared by the charts and views, and dropped with the packet that holds the columns. */
const converted = new WeakMap<Columns, object[]>();

interface Options {
  label: string;
  /** Of the plot inside the axes, from its width. */
  height: (width: number) => number;
  connect?: (view: View) => void;
}

/** One of the panel's charts, fed with the datasets and signals that it reads. */
export function plot(host: Panel, name: PartName, { label, height, connect }: Options): Chart {
  const { specs, datasets, signals, padding } = host.read("_charts")[name];
  const fit = (room: number) => {
    const width = room - padding.left - padding.right;
    return { width, height: height(width), [`${name}_size`]: [width, height(width)] };
  };
  const crowded = host.read("_overview").drawn > MOST_IN_SVG;
  const chart: Chart = new Chart(host, {
    label,
    fit: remembered(fit),
    renderer: crowded ? "canvas" : "svg",
    connect: (view) => {
      Object.assign(chart.element, { view }); // a canvas has no other record of what it drew
      connect?.(view);
    },
  });
  chart.element.classList.add(`ck-ksg-${name}`);

  let shown: unknown[] = [];
  host.watch([...PACKETS], () => {
    const contents = PACKETS.map((packet) => host.read(packet).content);
    const data = contents.flatMap((each) => only(datasets, each.data));
    const values = contents.flatMap((each) => only(signals, each.signals));
    const next = [...data, ...values].map(([, value]) => value);
    if (next.every((value, place) => value === shown[place])) return;
    shown = next;
    chart.show(specs, {
      data: Object.fromEntries(data.map(([key, columns]) => [key, records(columns)])),
      signals: Object.fromEntries(values),
    });
  });
  return chart;
}

function only<Value>(names: string[], values: Record<string, Value>): [string, Value][] {
  return Object.entries(values).filter(([name]) => names.includes(name));
}

/** Vega compares signals by identity, and would redraw all that depends on an equal array. */
function remembered<Result>(fit: (room: number) => Result): (room: number) => Result {
  let last: { room: number; result: Result } | undefined;
  return (room) => {
    if (last?.room !== room) last = { room, result: fit(room) };
    return last.result;
  };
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
