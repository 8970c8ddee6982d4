// Written by js/protocols.py, from the types in critickit/widgets. Do not edit.
import type { EstimatePackets, EstimateRequests } from "../ksg/protocol";
import type { CurvePackets, RowListPackets, RowListRequests, StepRequests } from "../parts/protocol";
import type { Host } from "../shared/host";

export interface Column {
  place: number;
  name: string;
  alone: number;
  gain: number | null;
  aloneAtLeast: boolean;
  gainAtLeast: boolean;
  correlation: [value: number, interval: [number, number] | null, by_chance: boolean] | null;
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

export interface Packets extends EstimatePackets, CurvePackets, RowListPackets {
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
