// All that passes between this widget and critickit/widgets/features.
import type { EstimatePackets, EstimateRequests } from "../ksg/protocol";
import type {
  CurvePackets,
  RowListPackets,
  RowListRequests,
  StepRequests,
} from "../parts/protocol";
import type { Host } from "../shared/host";

export interface Column {
  /** Its place among the candidates, by which requests name it. */
  place: number;
  name: string;
  alone: number;
  /** What it would add now or, if it is chosen, what it added. */
  gain: number | null;
  /** The gain on the scale from 0 to 1 and, where that is near 0, its interval. */
  correlation: number | null;
  interval: number[] | null;
  chance: number | null;
  remark: string;
}

export type Standing = "chosen" | "eligible" | "excluded";

export interface Packets extends CurvePackets, EstimatePackets, RowListPackets {
  _heading: { text: string; outlook: string; estimated: boolean };
  _columns: { chosen: Column[]; eligible: Column[]; excluded: Column[]; open: number | null };
}

export interface Requests extends StepRequests, EstimateRequests, RowListRequests {
  add_features(args: { count: number }): null;
  pick(args: { place: number }): null;
  exclude(args: { place: number }): null;
  open(args: { place: number | null }): null;
  estimate(args: object): null;
}

export type FeatureHost = Host<Packets, Requests>;
