// Written by js/protocols.py, from the types in critickit/widgets. Do not edit.
import type { RowListPackets } from "../parts/protocol";
import type { Host } from "../shared/host";

export interface Content {
  data: Record<string, Record<string, any>>;
  signals: Record<string, any>;
}

export interface Effect {
  state: "absent" | "bare" | "growing" | "complete";
  content: Content;
}

export type EstimateHost = Host<EstimatePackets, EstimateRequests>;

export interface EstimatePackets {
  _parts: Record<PartName, Part>;
  _overview: Overview | null;
  _point: Point | null;
  _marking: Marking | null;
}

export interface EstimateRequests {
  choose_by_value(args: { local_mi: number }): null;
  choose_point(args: { position: number }): null;
  colour_points(args: { by_local_mi: boolean }): null;
  mark_between(args: { low: number; high: number }): null;
  mark_beyond(args: { above: boolean }): null;
  step_point(args: { by: number; by_local_mi: boolean }): null;
  unmark(args: object): null;
}

export type Estimator = "ksg1" | "ksg2";

export type KSGHost = Host<Packets, Requests>;

export interface Key {
  role: "neighbour" | "in_x" | "in_y" | "in_z" | "in_both";
  count: string;
  text: string;
}

export interface Marking {
  marked: number;
  caveat: string;
  coloured: boolean;
  content: Content;
}

export interface Overview {
  title: string;
  value: string;
  correlation: string;
  method: string;
  views: string[];
  footnotes: string[];
  parts: PartName[];
  rows: number;
  drawn: number;
  lastPosition: number;
  content: Content;
}

export interface Packets extends RowListPackets, EstimatePackets {
  _settings: Settings;
  _effect: Effect | null;
}

export interface Part {
  specs: any;
  datasets: string[];
  signals: string[];
}

export type PartName = "joint" | "distances" | "counts" | "histogram" | "curve";

export interface Point {
  position: number | null;
  words: Words | null;
  content: Content;
}

export interface Requests extends EstimateRequests {
  complete_curve(args: object): null;
  list_page(args: { page: number }): null;
  set_estimator(args: { estimator: Estimator }): null;
  set_k(args: { k: number }): null;
  set_lag(args: { rows: number }): null;
  set_past(args: { rows: number }): null;
  set_test(args: { tested: boolean }): null;
  set_variable(args: { argument: "x" | "y" | "given"; column: number | null }): null;
}

export interface Settings {
  columns: string[];
  x: VariableMenu;
  y: VariableMenu;
  given: VariableMenu;
  k: number | null;
  estimator: Estimator | null;
  lag: number | null;
  past: number | null;
  tested: boolean;
}

export interface Term {
  sign: string;
  symbols: string;
  numbers: string;
  role: "neighbour" | "in_x" | "in_y" | "in_z" | "in_both" | null;
}

export interface Value {
  letter: string;
  name: string;
  text: string;
}

export interface VariableMenu {
  column: number | null;
  name: string;
}

export interface Words {
  heading: string;
  values: Value[];
  legend: Key[];
  terms: Term[];
  value: string;
  remarks: string[];
}
