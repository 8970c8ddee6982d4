// critickit/widgets/selection/findings_protocol.py is the other end.
import type { Card, Paging } from "../../parts/protocol";

/** One story, which several rows may share. It is told of the first. */
export interface Line {
  position: number;
  name: string;
  text: string;
  rows: number;
  excluded: boolean;
  chosen: boolean;
}

export interface Section {
  title: string;
  rows: number;
  paging: Paging;
  lines: Line[];
}

export interface ColumnLine {
  text: string;
  rows: number;
  marked: boolean;
}

export interface Evidence {
  text: string;
  excluded: boolean;
  /** The row itself, and then those to judge it by. */
  groups: { title: string; cards: Card[] }[];
  /** Each has a cell for every card of the groups. */
  features: { name: string; cells: string[]; telling: boolean }[];
  more_features: number;
  /** Whether the cards' previews show something that the features do not. */
  previews: boolean;
  /** How many rows share the story, and the first few of them. */
  alike: number;
  others: [position: number, name: string][];
}

export interface Findings {
  state: "idle" | "running" | "refused" | "done";
  summary: string;
  dropped: string;
  sections: Section[];
  columns: ColumnLine[];
  evidence: Evidence | null;
}

export interface FindingsRequests {
  audit(args: object): null;
  mark_column(args: { number: number }): null;
  mark_topic(args: { position: number }): null;
}
