// Written by js/protocols.py, from the types in critickit/widgets. Do not edit.
import type { EstimateRequests, Marking, Overview, Part, Point } from "../ksg/protocol";
import type { Curve, ListedRows, RowListRequests, StepRequests, StepSlider } from "../parts/protocol";
import type { Host } from "../shared/host";

export interface Column {
  place: number;
  name: string;
  alone: number;
  gain: number | null;
  aloneAtLeast: boolean;
  gainAtLeast: boolean;
  correlation: number | null;
  interval: number[] | null;
  byChance: boolean;
  chance: number | null;
  remark: string;
}

export interface Columns {
  chosen: Column[];
  eligible: Column[];
  excluded: Column[];
  open: number | null;
}

export type FeatureHost = Host<Packets, Requests>;

export interface Heading {
  text: string;
  outlook: string;
  estimated: boolean;
}

export interface Packets {
  _line: StepSlider;
  _curve: Curve;
  _parts: Record<"joint" | "distances" | "counts" | "histogram" | "curve", Part>;
  _overview: Overview | null;
  _point: Point | null;
  _marking: Marking | null;
  _row_list: ListedRows | null;
  _heading: Heading;
  _columns: Columns;
}

export interface Requests extends StepRequests, EstimateRequests, RowListRequests {
  add_features(args: { count: number }): null;
  estimate(args: object): null;
  exclude(args: { place: number }): null;
  open(args: { place: number | null }): null;
  pick(args: { place: number }): null;
}
