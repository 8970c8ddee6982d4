// Written by js/protocols.py, from the types in critickit/widgets. Do not edit.
import type { Card, Contrast, MapPackets, MapRequests, Paging, Spread } from "../parts/protocol";
import type { Host } from "../shared/host";

export interface ColumnRow {
  spread: Spread;
  effect: number | null;
  aside: boolean;
}

export interface Columns {
  paging: Paging;
  rows: ColumnRow[];
  link: string | null;
}

export type ComparisonHost = Host<Packets, Requests>;

export interface Example {
  card: Card;
  change: number;
  text: string;
  reasons: Reason[];
  nearest: Card;
  contrast: Contrast;
  same: boolean;
}

export interface Packets extends MapPackets {
  _verdict: Verdict;
  _changes: Columns;
  _more: Example[];
  _less: Example[];
  _sample: Example | null;
}

export interface Reason {
  name: string;
  value: string;
  like: string;
  before: number;
  after: number;
}

export interface Requests extends MapRequests {
}

export interface Verdict {
  sentence: string;
  basis: string;
  differs: boolean;
  before: string;
  after: string;
  now: string;
}
