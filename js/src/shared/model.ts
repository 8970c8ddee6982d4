/** The part of anywidget's model that the views use. */
export interface Model {
  get(name: string): unknown;
  on(event: string, callback: (...args: never[]) => void): void;
  off(event: string, callback: (...args: never[]) => void): void;
  /** Absent on a saved page, which has no Python behind it. */
  send?(content: unknown): void;
  set?(name: string, value: unknown): void;
  save_changes?(): void;
  replay?: Replay;
}

export interface Replay {
  /** Shows the packets of that step, or of the nearest that there is. */
  goto(step: number): void;
}

export function listen(
  model: Model,
  event: string,
  callback: (...args: never[]) => void,
  signal: AbortSignal,
): void {
  model.on(event, callback);
  signal.addEventListener("abort", () => model.off(event, callback));
}
