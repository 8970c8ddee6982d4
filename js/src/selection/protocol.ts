// Written by js/protocols.py, from the types in critickit/widgets. Do not edit.
import type { Card, Contrast, CurvePackets, MapPackets, MapRequests, Menu, Paging, Spread, StepRequests } from "../parts/protocol";
import type { Host } from "../shared/host";

export type Action = Role | "exclude" | "kernel" | "refine";

export interface Balances {
  verdict: string;
  columns: ColumnBalance[];
}

export interface Beside {
  prototype: Card;
  number: number;
  distance: number;
  contrast: Contrast;
}

export interface ChangeReason {
  action: Action;
  row: number | null;
  swaps: [slot: number, old: number, new: number][];
  text: string;
}

export interface Claim {
  row: number;
  gain: number;
  terms: [name: string, value: number][];
}

export interface ColumnBalance {
  name: string;
  difference: number;
  chance: number;
  text: string;
}

export interface Criticism {
  card: Card;
  manual: boolean;
  stale: boolean;
  witness: number | null;
  beside: Beside | null;
  rows: number | null;
  marks: [string, string][];
}

export interface Criticisms {
  paging: Paging;
  tiles: Criticism[];
}

export interface Details {
  card: Card;
  standing: Standing;
  number: number | null;
  remark: string;
  beside: Beside | null;
  spreads: Spread[];
}

export interface Example {
  cards: Card[];
  text: string;
  columns: ExampleColumn[];
  more_columns: number;
  previews: boolean;
}

export interface ExampleColumn {
  name: string;
  cells: string[];
  telling: boolean;
}

export interface FailingGroup {
  title: string;
  text: string;
  rows: number;
  loss: number;
  low: number;
  high: number;
  interval: string;
  overall: number;
  example: Example | null;
}

export interface FailureList {
  summary: string;
  key: string;
  groups: FailingGroup[];
  marked: number | null;
  shown: number;
  prototypes: string[];
}

export interface FailuresRequests {
  choose_failures(args: { group: number }): null;
}

export interface FarRow {
  card: Card;
  distance: number;
}

export interface Findings {
  state: "idle" | "running" | "refused" | "done";
  refusal: string;
  view: Record<string, unknown>;
}

export interface FindingsRequests {
  audit(args: object): null;
  clean(args: { request: string; args: Record<string, any> }): unknown;
}

export interface Heading {
  text: string;
  aimed: boolean;
  tunable: boolean;
  hint: string;
}

export interface Mention {
  row: number;
  number: number;
  size: string;
  text: string;
}

export interface Overview {
  reading: string;
  largest: Mention[];
  rare: Mention[];
}

export interface Packets extends StepPackets {
  _waiting: boolean;
  _introduction: Overview | null;
  _prototypes: Prototypes;
  _criticisms: Criticisms;
  _balance: Balances | null;
  _farthest: FarRow[];
  _findings: Findings;
  _failures: FailureList | null;
}

export interface PickReason {
  role: Role;
  manual: boolean;
  claim: Claim;
  rivals: Claim[];
  text: string;
  beaten: Claim | null;
  replaceable: boolean;
}

export interface Prototype {
  card: Card;
  manual: boolean;
  share: number;
  marks: [string, string][];
  remark: string;
}

export interface Prototypes {
  paging: Paging;
  tiles: Prototype[];
  uncovered: string[];
  brief: boolean;
}

export type Regularizer = "logdet" | "iterative" | null;

export interface Requests extends StepRequests, MapRequests, FindingsRequests, FailuresRequests {
  add_criticisms(args: { count: number }): null;
  add_prototypes(args: { count: number }): null;
  describe(args: object): null;
  exclude(args: { position: number }): null;
  exclude_marked(args: object): null;
  gamma(args: { gamma: Typed }): null;
  kernel(args: { name: string }): null;
  pick(args: { position: number; role: Role }): null;
  pick_instead(args: { position: number }): null;
  preview(args: { name: string }): null;
  refine(args: object): null;
  rule(args: RuleChange): null;
  tune(args: object): null;
}

export type Role = "prototype" | "criticism";

export interface Rule {
  side: Side;
  regularizer: Regularizer;
  diversity: number;
}

export interface RuleChange {
  side?: Side;
  regularizer?: Regularizer;
  diversity?: Typed;
}

export interface Sample {
  position: number | null;
  details: Details | null;
}

export type SelectionHost = Host<Packets, Requests>;

export interface Settings {
  kernel: Menu;
  preview: Menu;
  rule: Rule;
  gamma: number | null;
  defaultGamma: number | null;
}

export type Side = "both" | "under" | "over" | "far";

export interface Standing {
  place: Role | "excluded" | null;
  text: string;
  claims: Claim[];
  witness: number | null;
  step: number | null;
  replaceable: boolean;
}

export interface StepPackets extends CurvePackets, MapPackets {
  _heading: Heading;
  _why: Why | null;
  _sample: Sample;
  _settings: Settings;
}

export interface Trial {
  factor: number;
  gamma: number;
  score: number;
  chosen: boolean;
}

export type Typed = number | string;

export interface Why {
  reason: PickReason | ChangeReason;
  cards: Record<number, Card>;
  count: number;
  trials: Trial[];
}
