// What critickit/widgets/parts sends and answers. Each widget's protocol extends what it uses.
// A *row* indexes the map's arrays; a *position* counts the user's input, dropped rows included.
import type { Specs } from "../shared/chart";
import type { Choices } from "../shared/dom";
import type { Host } from "../shared/host";

export type Point = [x: number, y: number];
export type Shape = "circle" | "diamond" | "cross" | "square" | "triangle" | "up" | "down";

export interface Entry {
  name: string;
  text: string | null;
  unusual: "high" | "low" | "rare" | null;
}

export type Preview =
  | { kind: "image"; url: string; pixelated: boolean }
  | { kind: "text" | "error" | "absent"; text: string }
  | { kind: "series"; values: (number | null)[]; limits: [number, number] | null }
  | { kind: "table"; rows: Entry[]; more: number };

export interface Card {
  row: number;
  position: number;
  name: string;
  label: string | null;
  preview: Preview;
}

export interface Contrast {
  picture: Preview | null;
  differences: { name: string; own: string; theirs: string }[];
}

export interface Spread {
  name: string;
  text: string;
  kind: "bins" | "classes";
  labels: string[];
  own: number[];
  overall: number[];
}

export interface Paging {
  gallery: string;
  count: number;
  page: number;
  size: number;
}

export interface ListedRows {
  title: string;
  paging: Paging;
  columns: string[];
  more: number;
  rows: { name: string; cells: { text: string; gap: boolean }[] }[];
}

export interface RowListPackets {
  _row_list: ListedRows | null;
}

export interface RowListRequests {
  list_page(args: { page: number }): null;
}

export type RowListHost = Host<RowListPackets, RowListRequests>;

export interface Scene {
  x: Float32Array;
  y: Float32Array;
  axes: [name: string, low: string, high: string][] | null;
  directions: [low: string, high: string][];
  note: string;
  interim: boolean;
}

export interface Ramp {
  scheme: "diverging" | "sequential";
  ticks: [place: number, value: string][];
  words: [low: string, high: string];
  note: string;
}

export type Legend = Ramp | { scheme: "classes"; names: string[]; note: string };

export interface Marks {
  badges: { shape: Shape; rows: Int32Array }[];
  halo: number | null;
  chosen: number | null;
}

export interface Found {
  count: number;
  hits: { position: number; name: string; text: string }[];
}

export interface MapPackets extends RowListPackets {
  _scene: Scene;
  _colours: { codes: Uint8Array; legend: Legend };
  _colour_menu: { chosen: string; own: Choices; columns: string[]; more: boolean };
  _map_menu: { chosen: string; names: string[] };
  _marks: Marks;
  _lit: { rows: Uint8Array; text: string } | null;
  _marked_rows: { total: number; paging: Paging; cards: Card[] };
}

export interface MapRequests extends RowListRequests {
  colour(args: { name: string }): null;
  colour_by_column(args: { name: string }): null;
  projection(args: { name: string }): null;
  choose(args: { row: number }): null;
  lasso(args: { polygon: Point[]; interim?: boolean }): null;
  page(args: { gallery: string; page: number }): null;
  card(args: { row: number }): Card;
  enlarge(args: { row: number }): Preview;
  find(args: { text: string }): Found;
  mark_found(args: { text: string }): null;
}

export type MapHost = Host<MapPackets, MapRequests>;

export interface StepPackets {
  _line: { cursor: number; steps: { shape: Shape; text: string }[] };
}

export interface CurvePackets extends StepPackets {
  _curve: { specs: Specs; rows: object[] };
}

export interface StepRequests {
  goto(args: { step: number }): null;
  undo(args: { count: number }): null;
  redo(args: { count: number }): null;
  play(args: { step: number }): boolean;
  code(args: object): string;
}

export type StepHost = Host<StepPackets, StepRequests>;
