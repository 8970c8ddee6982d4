// All that passes between this widget and critickit/widgets/selection, beyond what its parts do.
import type {
  Card,
  Contrast,
  CurvePackets,
  MapPackets,
  MapRequests,
  Paging,
  Spread,
  StepRequests,
} from "../parts/protocol";
import type { Host } from "../shared/host";
import type { FailureList } from "./failures";
import type { Findings, FindingsRequests } from "./findings/protocol";

export type Role = "prototype" | "criticism";

/** A number, or whatever text was typed in its place. */
export type Typed = number | string;

/** A sample's nearest prototype, and how the two differ. */
export interface Beside {
  prototype: Card;
  number: number;
  distance: number;
  contrast: Contrast;
}

export interface Claim {
  card: Card;
  terms: [name: string, value: number | null][];
  gain: number | null;
}

export type Swap = [number: number, old: Card, now: Card];

export interface Trial {
  gamma: number;
  factor: number;
  score: number;
  chosen: boolean;
}

export interface Change {
  kind: "exclude" | "kernel" | "refine";
  card: Card | null;
  text: string;
  swaps: Swap[];
  trials: Trial[];
}

export interface Pick {
  kind: Role;
  manual: boolean;
  text: string;
  claim: Claim;
  rivals: { card: Card; lead: number | null }[];
}

export interface Details {
  card: Card;
  place: Role | "excluded" | null;
  /** Its number in its gallery, if it is a pick. */
  number: number | null;
  text: string;
  remark: string;
  /** The sample's claim, and then the winner's if that is another. */
  claims: Claim[];
  witness: number | null;
  beside: Beside | null;
  spreads: Spread[];
  replaceable: boolean;
  /** The step that picked it, unless that is the present one. */
  step: number | null;
}

export interface Prototype {
  card: Card;
  manual: boolean;
  share: number;
  /** What sets its group apart. */
  marks: [name: string, text: string][];
  remark: string;
}

export interface Criticism {
  card: Card;
  manual: boolean;
  stale: boolean;
  witness: number | null;
  beside: Beside | null;
  /** For a far criticism: how many rows it stands for, and what sets them apart. */
  rows: number | null;
  marks: Prototype["marks"];
}

/** A group in a few words. */
export interface Mention {
  row: number;
  number: number;
  size: string;
  text: string;
}

export interface Rule {
  side: "both" | "under" | "over" | "far";
  regularizer: "logdet" | "iterative" | null;
  diversity: Typed;
}

export type Plugin = "kernel" | "preview";

export interface Packets extends MapPackets, CurvePackets {
  _heading: { text: string; tunable: boolean; hint: string };
  _waiting: boolean;
  _introduction: { reading: string; largest: Mention[]; rare: Mention[] } | null;
  _why: Pick | Change | null;
  _prototypes: { paging: Paging; tiles: Prototype[]; uncovered: string[]; brief: boolean };
  _criticisms: { paging: Paging; tiles: Criticism[] };
  _farthest: { card: Card; distance: number }[];
  _findings: Findings;
  _failures: FailureList | null;
  _sample: { position: number | null; details: Details | null };
  _settings: Record<Plugin, { chosen: string; names: string[] }> & {
    rule: Rule;
    gamma: number | null;
    defaultGamma: number | null;
  };
}

export interface Requests
  extends MapRequests,
    FindingsRequests,
    StepRequests,
    Record<"add_prototypes" | "add_criticisms", (args: { count: number }) => null>,
    Record<Plugin, (args: { name: string }) => null> {
  pick(args: { position: number; role: Role }): null;
  pick_instead(args: { position: number }): null;
  exclude(args: { position: number }): null;
  choose_failures(args: { group: number }): null;
  describe(args: object): null;
  refine(args: object): null;
  tune(args: object): null;
  gamma(args: { gamma: Typed }): null;
  rule(args: Partial<Rule>): null;
}

export type SelectionHost = Host<Packets, Requests>;
