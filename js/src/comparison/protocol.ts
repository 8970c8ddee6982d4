// All that passes between this widget and critickit/widgets/comparison.
import type { Card, Contrast, MapPackets, MapRequests, Paging, Spread } from "../parts/protocol";
import type { Host } from "../shared/host";

export interface ColumnRow {
  /** `own` is after, and `overall` is before. */
  spread: Spread;
  /** Null for a column that has not clearly changed. */
  effect: number | null;
  /** Whether the map and the examples leave it out. */
  aside: boolean;
}

export interface Verdict {
  sentence: string;
  basis: string;
  /** Whether the sets differ in more than the columns that are set aside. */
  differs: boolean;
  /** What the sets are called, and how a sentence says "in the second set". */
  before: string;
  after: string;
  now: string;
}

export interface Reason {
  name: string;
  value: string;
  like: string;
  before: number;
  after: number;
}

/** A row beside the nearest one of the other set. A card's label is its source. */
export interface Example {
  card: Card;
  change: number;
  text: string;
  reasons: Reason[];
  nearest: Card;
  contrast: Contrast;
  /** Whether the two have the same values. */
  same: boolean;
}

export interface Packets extends MapPackets {
  _verdict: Verdict;
  _changes: { paging: Paging; rows: ColumnRow[]; link: string | null };
  _more: Example[];
  _less: Example[];
  _sample: Example | null;
}

export type Requests = MapRequests;
export type ComparisonHost = Host<Packets, Requests>;
