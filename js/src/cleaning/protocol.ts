// Written by js/protocols.py, from the types in critickit/widgets. Do not edit.
import type { ImagePreview, Paging, SeriesPreview, StepRequests, StepSlider, TablePreview, TextPreview } from "../parts/protocol";
import type { Host } from "../shared/host";

export type CleaningHost = Host<Packets, Requests>;

export interface CleaningRequests {
  accept_sure(args: object): null;
  choose(args: { finding: number }): null;
  choose_story(args: { story: number }): null;
  decide(args: { verdict: "accepted" | "rejected"; scope: Scope; finding?: number | null }): null;
  drop(args: object): null;
  edit(args: { text: string; scope: Scope }): null;
  file(args: { name: File }): string;
  move_finding(args: { by: number }): null;
  move_story(args: { by: number }): null;
}

export interface Evidence {
  text: string;
  votes_title: string;
  votes: Vote[];
  columns: string[];
  telling: number;
  rows: Neighbour[];
}

export type File = "table" | "log";

export interface FindingLine {
  number: number;
  name: string;
  repair: Repair;
  sure: boolean;
  state: State;
  remark: string;
}

export interface Neighbour {
  name: string;
  title: string;
  cells: string[];
  preview: ImagePreview | TextPreview | SeriesPreview | TablePreview | null;
}

export interface Packets {
  _line: StepSlider;
  _tally: Tally;
  _stories: Stories;
  _story: Story | null;
  _evidence: Evidence | null;
}

export type Piece = [string, boolean];

export interface Repair {
  old: Piece[];
  new: Piece[];
  drops: boolean;
}

export interface Requests extends StepRequests, CleaningRequests {
}

export type Scope = "finding" | "story";

export type State = "open" | "accepted" | "rejected";

export interface Stories {
  paging: Paging;
  lines: StoryLine[];
  chosen: number | null;
}

export interface Story {
  text: string;
  counts: Record<State, number>;
  paging: Paging;
  lines: FindingLine[];
  chosen: number;
  draft: string | null;
}

export interface StoryLine {
  number: number;
  column: string;
  cause: string;
  example: Repair;
  counts: Record<State, number>;
}

export interface Tally {
  size: string;
  changed: string;
  counts: Record<State, number>;
  sure: number;
  files: File[];
}

export interface Vote {
  text: string;
  rows: number;
  own: boolean;
}
