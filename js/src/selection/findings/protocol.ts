// critickit/widgets/selection/findings_protocol.py is the other end.
import type { Paging } from "../../parts/protocol";
import type { SideBySide } from "../stories";

/** One story, which several rows may share. `name` is that of the first. */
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

/** A value that the cell was set against. */
export interface Vote {
  text: string;
  rows: number;
  own: boolean;
}

/** The rows of a story that hold one value, by the position of the first. */
export interface Change {
  position: number;
  text: string;
  /** What was probably meant. It is empty where the line only names a row. */
  meant: string;
  rows: number;
  chosen: boolean;
}

export interface Evidence extends SideBySide {
  text: string;
  excluded: boolean;
  votes_title: string;
  votes: Vote[];
  /** How many rows share the story, and what to change in the first of them. */
  alike: number;
  changes: Change[];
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
  mark_story(args: { position: number }): null;
}
