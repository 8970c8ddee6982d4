// critickit/widgets/selection/findings_protocol.py is the other end.
import type { Paging } from "../../parts/protocol";
import type { SideBySide } from "../stories";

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

export interface Evidence extends SideBySide {
  text: string;
  excluded: boolean;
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
