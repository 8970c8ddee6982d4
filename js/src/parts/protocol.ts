// Written by js/protocols.py, from the types in critickit/widgets. Do not edit.
import type { Host } from "../shared/host";

export interface Badges {
  shape: Shape;
  rows: Int32Array;
}

export interface Card {
  row: number;
  position: number;
  name: string;
  index: string | null;
  label: string | null;
  preview: Preview;
}

export interface Cell {
  text: string;
  gap: boolean;
}

export interface Classes {
  scheme: "classes";
  names: string[];
  note: string;
}

export interface ColourMenu {
  chosen: string;
  own: [string, string][];
  columns: string[];
  more: boolean;
}

export interface Colours {
  codes: Uint8Array;
  legend: Legend;
}

export interface Contrast {
  picture: Preview | null;
  differences: Difference[];
}

export interface CurvePackets extends StepPackets {
  _curve_specs: any;
  _curve: any;
}

export interface Difference {
  name: string;
  own: string;
  theirs: string;
}

export interface Entry {
  name: string;
  text: string | null;
  unusual: Unusual | null;
}

export interface Found {
  count: number;
  hits: Hit[];
}

export interface Hit {
  position: number;
  name: string;
  text: string;
}

export interface ImagePreview {
  kind: "image";
  url: string;
  pixelated: boolean;
}

export type Legend = Ramp | Classes;

export interface ListedRow {
  name: string;
  cells: Cell[];
}

export interface ListedRows {
  title: string;
  paging: Paging;
  columns: string[];
  more: number;
  rows: ListedRow[];
}

export interface Lit {
  rows: Uint8Array;
  text: string;
}

export type MapHost = Host<MapPackets, MapRequests>;

export interface MapPackets extends RowListPackets {
  _scene: Scene;
  _colours: Colours;
  _colour_menu: ColourMenu;
  _map_menu: Menu;
  _marks: Marks;
  _lit: Lit | null;
  _rings: Rings | null;
  _marked_rows: Marked;
}

export interface MapRequests {
  card(args: { row: number }): Card;
  choose(args: { row: number }): null;
  colour(args: { name: string }): null;
  colour_by_column(args: { name: string }): null;
  enlarge(args: { row: number }): Preview;
  find(args: { text: string }): Found;
  lasso(args: { polygon: [number, number][]; interim?: boolean }): null;
  list_page(args: { page: number }): null;
  mark_found(args: { text: string }): null;
  page(args: { gallery: string; page: number }): null;
  projection(args: { name: string }): null;
}

export interface Marked {
  total: number;
  paging: Paging;
  cards: Card[];
}

export interface Marks {
  badges: Badges[];
  halo: number | null;
  chosen: number | null;
}

export interface Menu {
  chosen: string;
  names: string[];
}

export interface Paging {
  gallery: string;
  count: number;
  page: number;
  size: number;
}

export interface Places {
  x: Float32Array;
  y: Float32Array;
}

export type Preview = ImagePreview | TextPreview | SeriesPreview | TablePreview;

export interface Ramp {
  scheme: "diverging" | "sequential";
  ticks: [number, string][];
  words: [string, string];
  note: string;
}

export interface Rings {
  name: string;
  flagged: Uint8Array;
  flag: string;
  lit: Uint8Array | null;
}

export type RowListHost = Host<RowListPackets, RowListRequests>;

export interface RowListPackets {
  _row_list: ListedRows | null;
}

export interface RowListRequests {
  list_page(args: { page: number }): null;
}

export interface Scene {
  x: Float32Array;
  y: Float32Array;
  name: string;
  others: Places | null;
  axes: [string, string, string][] | null;
  directions: [string, string][];
  note: string;
  interim: boolean;
}

export interface SeriesPreview {
  kind: "series";
  values: (number | null)[];
  limits: [number, number] | null;
}

export type Shape = "circle" | "diamond" | "cross" | "square" | "triangle" | "up" | "down";

export interface Spread {
  name: string;
  text: string;
  kind: "bins" | "classes";
  labels: string[];
  own: number[];
  overall: number[];
}

export interface Step {
  shape: Shape;
  text: string;
}

export type StepHost = Host<StepPackets, StepRequests>;

export interface StepPackets {
  _line: StepSlider;
}

export interface StepRequests {
  code(args: object): string;
  goto(args: { step: number }): null;
  play(args: { step: number }): boolean;
  redo(args: { count: number }): null;
  undo(args: { count: number }): null;
}

export interface StepSlider {
  cursor: number;
  steps: Step[];
}

export interface TablePreview {
  kind: "table";
  rows: Entry[];
  more: number;
}

export interface TextPreview {
  kind: "text" | "error" | "absent";
  text: string;
}

export type Unusual = "high" | "low" | "rare";
