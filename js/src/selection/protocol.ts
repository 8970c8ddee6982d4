// All that passes between this widget and critickit/widgets/selection.
// A *row* indexes the map's arrays; a *position* counts the user's input, dropped rows included.
import type { Specs } from "../shared/chart";
import type { Choices } from "../shared/dom";
import type { Host } from "../shared/host";

export type Role = "prototype" | "criticism";
export type Action = Role | "exclude" | "kernel" | "refine";
export type Point = [x: number, y: number];

/** A number, or whatever text was typed in its place. */
export type Typed = number | string;

export type Preview =
  | { kind: "image"; url: string; pixelated: boolean }
  | { kind: "text" | "error"; text: string }
  | { kind: "series"; values: (number | null)[]; limits: [number, number] | null }
  | {
      kind: "table";
      rows: { name: string; text: string; unusual: "high" | "low" | "rare" | null }[];
      more: number;
    };

export interface Card {
  row: number;
  position: number;
  name: string;
  label: string | null;
  preview: Preview;
}

/** A sample's nearest prototype, and how the two differ. */
export interface Beside {
  prototype: Card;
  number: number;
  distance: number;
  witness: number;
  picture: Preview | null;
  differences: { name: string; own: string; theirs: string }[];
}

export interface Score {
  terms: [name: string, value: number | null][];
  gain: number | null;
}

export type Swap = [number: number, old: Card, now: Card];

export type Why =
  | { kind: "start" }
  | {
      kind: "change";
      action: Exclude<Action, Role>;
      card: Card | null;
      text: string;
      swaps: Swap[];
    }
  | ({
      kind: "pick";
      role: Role;
      manual: boolean;
      card: Card;
      verdict: string;
      rivals: (Card & { lead: number | null })[];
    } & Score);

export interface Details {
  card: Card;
  role: Role | "excluded" | null;
  verdict: string;
  /** The sample's score, and then the winner's if that is another. */
  columns: Score[];
  beside: Beside | null;
  replaceable: boolean;
  /** The step that picked it, if it is a pick. */
  step: number | null;
}

export interface Step {
  action: Action;
  manual: boolean;
  name: string | null;
  mmd2: number;
}

export type Criticism = Card & { manual: boolean; stale: boolean; beside: Beside | null };

export interface Frame {
  heading: string;
  notes: string[];
  warnings: string[];
  cursor: number;
  steps: Step[];
  rows: Record<"prototypes" | "criticisms" | "excluded", Int32Array>;
  prototypes: (Card & { manual: boolean; share: number })[];
  criticisms: Criticism[];
  farthest: (Card & { distance: number })[];
  uncovered: string[];
  why: Why;
  curve: object[];
}

export type Legend =
  | { scheme: "diverging" | "sequential"; ends: [number, number]; words: [string, string] }
  | { scheme: "classes"; names: string[]; note: string };

export interface Rule {
  side: string;
  regularizer: string | null;
  diversity: Typed;
}

export interface Scene {
  x: Float32Array;
  y: Float32Array;
  axes: [name: string, low: string, high: string][] | null;
  colourings: Choices;
}

export type Plugin = "kernel" | "projection" | "preview";

export interface Packets {
  _scene: Scene;
  _curve_specs: Specs;
  _frame: Frame;
  _colours: { name: string; codes: Uint8Array; legend: Legend };
  _settings: Record<Plugin, { chosen: string; names: string[] }> & {
    rule: Rule;
    gamma: number | null;
    defaultGamma: number | null;
  };
  _sample: { position: number | null; details: Details | null };
  _marked: { count: number; page: number; pages: number; cards: Card[] };
  _lit: Uint8Array | null;
}

export type Counted = "add_prototypes" | "add_criticisms" | "undo" | "redo";

export interface Requests
  extends Record<Counted, (args: { count: number }) => null>,
    Record<Plugin | "colour", (args: { name: string }) => null> {
  goto(args: { step: number }): null;
  play(args: object): boolean;
  pick(args: { position: number; role: Role }): null;
  pick_instead(args: { position: number }): null;
  exclude(args: { position: number }): null;
  refine(args: object): null;
  gamma(args: { gamma: Typed }): null;
  code(args: object): string;
  rule(args: Partial<Rule>): null;
  focus(args: { position: number | null }): null;
  choose(args: { row: number }): null;
  lasso(args: { polygon: Point[] }): null;
  page(args: { number: number }): null;
  card(args: { row: number }): Card;
}

export type SelectionHost = Host<Packets, Requests>;
