import { listen, type Model } from "./model";
import { unpack } from "./packet";
import type { CommonRequests } from "./protocol";
import type { Progress, Status } from "./status";

/** Each request's name, with its arguments and its reply. */
export type Protocol<Self> = { [Type in keyof Self]: (args: never) => unknown };
type Args<Request> = Request extends (args: infer Given) => unknown ? Given : never;
type Reply<Request> = Request extends (args: never) => infer Result ? Result : never;

/** Folds a request into one of its type that still waits, so that no backlog builds up. */
export type Merge<Given> = (waiting: Given, next: Given) => Given;
export const latest = <Given>(_waiting: Given, next: Given): Given => next;
/** In place of a merge: a gesture that neither a double click nor impatience should repeat. */
export const once = Symbol("once");

type Message = { id: string; revision: number } & (
  | ({ kind: "progress" } & Progress)
  | { kind: "reply"; text?: string; error?: string; stopped?: true; warnings: string[] }
);

interface Request {
  id: string;
  type: string;
  args: unknown;
  quiet: boolean;
  settle: ((reply: unknown) => void)[];
}

/** Python reports on its work four times a second, so a silence this long means trouble. */
const PATIENCE_MS = 3000;
const LONGEST_WAIT_MS = 20_000;
const BACKGROUND = "background";

/**
 * Requests to Python, one at a time. critickit/widgets/requests.py is the other end.
 *
 * Its events: "gesture" (`detail` is the type) for each `send`, "silence" when Python does not
 * answer, and "reply" (`detail` is the revision of Python's state) when it does.
 */
export class Channel<Requests extends Protocol<Requests>> extends EventTarget {
  /** Whether Python has failed to answer in time, and has not been heard since. */
  silent = false;
  /** The first is with Python; the rest wait their turn. */
  private readonly queue: Request[] = [];
  /** Every view hears every reply, so each marks its own requests. */
  private readonly view = Math.random().toString(36).slice(2);
  private sent = 0;
  private timer?: ReturnType<typeof setTimeout>;
  private jobRuns = false;
  private doubleClick = false;

  constructor(
    private readonly model: Model,
    private readonly status: Status,
    root: HTMLElement,
    signal: AbortSignal,
  ) {
    super();
    const receive = (message: Message, buffers: DataView[]) => this.receive(message, buffers);
    listen(model, "msg:custom", receive, signal);
    signal.addEventListener("abort", () => clearTimeout(this.timer));
    const noteClick = ({ detail }: MouseEvent) => {
      this.doubleClick = detail > 1;
      setTimeout(() => (this.doubleClick = false));
    };
    root.addEventListener("click", noteClick, { capture: true });
  }

  get idle(): boolean {
    return this.queue.length === 0;
  }

  /** A gesture. If it fails or is dropped, the promise gives `undefined`. */
  send<Type extends keyof (Requests & CommonRequests) & string>(
    type: Type,
    args: Args<(Requests & CommonRequests)[Type]>,
    merge?: Merge<Args<(Requests & CommonRequests)[Type]>> | typeof once,
  ): Promise<Reply<(Requests & CommonRequests)[Type]> | undefined> {
    if (this.silent) this.status.showSilence(); // it may have been dismissed
    const same = (each: Request) =>
      each.type === type && JSON.stringify(each.args) === JSON.stringify(args);
    if (merge === once && (this.doubleClick || this.queue.some(same))) {
      return Promise.resolve(undefined);
    }
    this.dispatchEvent(new CustomEvent("gesture", { detail: type }));
    return this.enqueue(type, args, false, merge === once ? undefined : merge);
  }

  /** A look-up, such as a preview: it leaves the last gesture's messages on screen. */
  fetch<Type extends keyof (Requests & CommonRequests) & string>(
    type: Type,
    args: Args<(Requests & CommonRequests)[Type]>,
  ): Promise<Reply<(Requests & CommonRequests)[Type]> | undefined> {
    return this.enqueue(type, args, true, latest);
  }

  /** Asks for Python's whole state, unless such a request is still unanswered. */
  resend(): void {
    if (!this.queue.some(({ type }) => type === "resend")) this.enqueue("resend", {}, true);
  }

  private enqueue<Given, Result>(type: string, args: Given, quiet: boolean, merge?: Merge<Given>) {
    return new Promise<Result | undefined>((resolve) => {
      if (!this.model.send) return resolve(undefined);
      const settle = resolve as (reply: unknown) => void;
      const waiting = this.queue.length > 1 ? this.queue.at(-1) : undefined;
      if (merge && waiting?.type === type) {
        waiting.args = merge(waiting.args as Given, args);
        waiting.settle.push(settle);
        return;
      }
      this.queue.push({ id: `${this.view}-${this.sent++}`, type, args, quiet, settle: [settle] });
      if (this.queue.length === 1) this.dispatch();
    });
  }

  private dispatch(): void {
    const request = this.queue[0];
    this.status.setBusy(request !== undefined);
    this.expectNews(PATIENCE_MS);
    if (request) this.post({ id: request.id, type: request.type, args: request.args });
  }

  private post(message: object): void {
    try {
      this.model.send?.(message);
    } catch {
      this.fallSilent(); // JupyterLab throws once the kernel has been shut down
    }
  }

  /** If none comes, asks for the reply again, less and less often: it may have been lost. */
  private expectNews(within: number): void {
    clearTimeout(this.timer);
    if (this.queue.length === 0 && !this.jobRuns) return;
    this.timer = setTimeout(() => {
      this.jobRuns = false;
      this.fallSilent();
      const request = this.queue[0];
      if (!request) return this.resend();
      this.post({ id: request.id, type: "recall" });
      this.expectNews(Math.min(1.5 * within, LONGEST_WAIT_MS));
    }, within);
  }

  private fallSilent(): void {
    if (this.silent) return;
    this.silent = true;
    this.status.showSilence();
    this.dispatchEvent(new Event("silence"));
  }

  private receive(message: Message, buffers: DataView[]): void {
    const request = this.queue[0];
    if (message.id === BACKGROUND) this.receiveOfJob(message);
    else if (message.id !== request?.id) return;
    else if (message.kind === "progress") {
      this.silent = false;
      this.expectNews(PATIENCE_MS);
      if (!request.quiet) this.status.showOutcome(undefined);
      this.status.showProgress(message, () => {
        this.dropWaiting();
        this.post({ id: request.id, type: "stop" });
      });
    } else {
      if (this.silent || !this.jobRuns) this.status.clearActivity();
      this.silent = false;
      if (message.stopped) this.dropWaiting();
      this.queue.shift();
      if (message.error || !request.quiet) this.status.showOutcome(message.error, message.warnings);
      const { text } = message;
      const reply = text === undefined ? undefined : unpack({ text, buffers });
      for (const settle of request.settle) settle(reply);
      if (!request.quiet) this.acknowledge(message.revision);
      this.dispatch();
    }
    if (message.kind === "reply") {
      this.dispatchEvent(new CustomEvent("reply", { detail: message.revision }));
    }
  }

  /** A job in the background has the status line while no request of this view is unanswered. */
  private receiveOfJob(message: Message): void {
    this.jobRuns = message.kind === "progress";
    if (message.kind === "reply" && (message.error || message.warnings.length > 0)) {
      this.status.showOutcome(message.error, message.warnings);
    }
    if (this.queue.length > 0) return;
    this.expectNews(PATIENCE_MS);
    if (message.kind === "reply") this.status.clearActivity();
    else this.status.showProgress(message, () => this.enqueue("stop_background", {}, true));
  }

  /** marimo reruns the cells that read a widget only when the browser writes to its state. */
  private acknowledge(revision: number): void {
    if (this.model.get("_seen") === revision) return;
    this.model.set?.("_seen", revision);
    this.model.save_changes?.();
  }

  private dropWaiting(): void {
    for (const { settle } of this.queue.splice(1)) for (const each of settle) each(undefined);
  }
}
