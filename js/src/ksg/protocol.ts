// What critickit/widgets/ksg sends and answers.
import type { RowListPackets, RowListRequests } from "../parts/protocol";
import type { Specs } from "../shared/chart";
import type { Host } from "../shared/host";

export type PartName = "joint" | "distances" | "counts" | "histogram" | "curve";
export type Estimator = "ksg1" | "ksg2";
export type Role = "neighbour" | "in_x" | "in_y" | "in_z" | "in_both";
export type Columns = Record<string, ArrayLike<number | string>>;

export interface Part {
  specs: Specs;
  datasets: string[];
  signals: string[];
}

export interface Content {
  data: Record<string, Columns>;
  signals: Record<string, unknown>;
}

export interface Overview {
  title: string;
  value: string;
  correlation: string;
  method: string;
  footnotes: string[];
  parts: PartName[];
  rows: number;
  drawn: number;
  lastPosition: number;
  content: Content;
}

export interface Words {
  heading: string;
  values: { letter: string; name: string; text: string }[];
  legend: { role: Role; count: string; text: string }[];
  terms: { sign: string; symbols: string; numbers: string; role: Role | null }[];
  value: string;
  remarks: string[];
}

/** The view's own packets. The last three are null while it has no estimate to show. */
export interface EstimatePackets {
  _parts: Record<PartName, Part>;
  _overview: Overview | null;
  /** Without words, no point is chosen, or the chosen row is not in the estimate. */
  _point: { position: number | null; words: Words | null; content: Content } | null;
  _marking: { marked: number; caveat: string; coloured: boolean; content: Content } | null;
}

export interface EstimateRequests {
  choose_point(args: { position: number }): null;
  choose_by_value(args: { local_mi: number }): null;
  step_point(args: { by: number; by_local_mi: boolean }): null;
  mark_between(args: { low: number; high: number }): null;
  mark_beyond(args: { above: boolean }): null;
  unmark(args: object): null;
  colour_points(args: { by_local_mi: boolean }): null;
}

/** Without a column, the variable is an array, several columns, or a `given` that is absent. */
export interface Menu {
  column: number | null;
  name: string;
}

/** Each is null where it does not apply. */
export interface Settings {
  columns: string[];
  x: Menu;
  y: Menu;
  given: Menu;
  k: number | null;
  estimator: Estimator | null;
  lag: number | null;
  past: number | null;
  tested: boolean;
}

export interface Packets extends EstimatePackets, RowListPackets {
  _settings: Settings;
  _effect: { state: "absent" | "bare" | "growing" | "complete"; content: Content } | null;
}

export interface Requests extends EstimateRequests, RowListRequests {
  set_k(args: { k: number }): null;
  set_estimator(args: { estimator: Estimator }): null;
  set_test(args: { tested: boolean }): null;
  set_variable(args: { argument: "x" | "y" | "given"; column: number | null }): null;
  set_lag(args: { rows: number }): null;
  set_past(args: { rows: number }): null;
  complete_curve(args: object): null;
}

export type EstimateHost = Host<EstimatePackets, EstimateRequests>;
export type Panel = Host<Packets, Requests>;
