// Written by js/protocols.py, from the types in critickit/widgets. Do not edit.
import type { Card, ColourMenu, Colours, Contrast, ListedRows, Lit, MapMenu, MapRequests, Marked, Marks, Paging, Rings, Scene, Spread } from "../parts/protocol";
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

export interface Packets {
  _row_list: ListedRows | null;
  _scene: Scene;
  _colours: Colours;
  _colour_menu: ColourMenu;
  _map_menu: MapMenu;
  _marks: Marks;
  _lit: Lit | null;
  _rings: Rings | null;
  _marked_rows: Marked;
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
