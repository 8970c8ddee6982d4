// What critickit/widgets/ksg sends and answers.
import type { Specs } from "../shared/chart";
import type { Host } from "../shared/host";

export type PartName = "joint" | "distances" | "counts" | "histogram" | "curve";
export type Method = "ksg1" | "ksg2" | "conditional" | "ross" | "counts";
export type Role = "neighbour" | "in_x" | "in_y" | "in_z";
export type Columns = Record<string, ArrayLike<number | string>>;

export interface Part {
  specs: Specs;
  datasets: string[];
  signals: string[];
  padding: Record<"left" | "top" | "right" | "bottom", number>;
}

export interface Content {
  data: Record<string, Columns>;
  signals: Record<string, unknown>;
}

export interface Overview {
  title: string;
  value: string;
  method: Method;
  k: number;
  parts: PartName[];
  rows: number;
  drawn: number;
  lastPosition: number;
  curve: "absent" | "bare" | "complete";
  warnings: { text: string; doubt: number | null }[];
  notes: string[];
  content: Content;
}

export interface Words {
  heading: string;
  legend: { role: Role; count: string; text: string }[];
  terms: { sign: string; symbols: string; numbers: string; role: Role | null }[];
  value: string;
  share: string;
  remarks: string[];
}

export interface Packets {
  _charts: Record<PartName, Part>;
  _menus: { columns: string[]; x: string; y: string } | null;
  _overview: Overview;
  /** Without words, no point is chosen, or the chosen row was dropped. */
  _point: { position: number | null; words: Words | null; content: Content };
  _marking: { brushed: number; coloured: boolean; content: Content };
}

export interface Requests {
  choose(args: { position: number }): null;
  choose_by_value(args: { local_mi: number }): null;
  step(args: { by: number; by_local_mi: boolean }): null;
  set_k(args: { k: number }): null;
  set_estimator(args: { estimator: string }): null;
  set_variable(args: { side: "x" | "y"; column: number }): null;
  brush(args: { low: number; high: number }): null;
  brush_beyond(args: { above: boolean }): null;
  clear_brush(args: object): null;
  show_doubt(args: { doubt: number }): null;
  colour(args: { by_local_mi: boolean }): null;
  complete_curve(args: object): null;
}

export type Panel = Host<Packets, Requests>;
