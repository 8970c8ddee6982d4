import { listen, type Model } from "./model";
import { unpack } from "./packet";
import type { Progress, Status } from "./status";

/** Each request's name, with its arguments and its reply. */
export type Protocol<Self> = { [Type in keyof Self]: (args: never) => unknown };
type Args<Request> = Request extends (args: infer Given) => unknown ? Given : never;
type Reply<Request> = Request extends (args: never) => infer Result ? Result : never;

/** Folds a request into one of its type that still waits, so that no backlog builds up. */
export type Merge<Given> = (waiting: Given, next: Given) => Given;
export const latest = <Given>(_waiting: Given, next: Given): Given => next;

type Message = { id: string } & (
  | ({ kind: "progress" } & Progress)
  | { kind: "reply"; text?: string; error?: string; warnings: string[] }
);

interface Request {
  id: string;
  type: string;
  args: unknown;
  quiet: boolean;
  settle: ((reply: unknown) => void)[];
}

const PATIENCE_MS = 3000;

/** Requests to Python, one at a time. critickit/widgets/requests.py is the other end. */
export class Channel<Requests extends Protocol<Requests>> {
  /** The first is with Python; the rest wait their turn. */
  private readonly queue: Request[] = [];
  /** Every view hears every reply, so each marks its own requests. */
  private readonly view = Math.random().toString(36).slice(2);
  private sent = 0;
  private timer = 0;

  constructor(
    private readonly model: Model,
    private readonly status: Status,
    signal: AbortSignal,
  ) {
    const receive = (message: Message, buffers: DataView[]) => this.receive(message, buffers);
    listen(model, "msg:custom", receive, signal);
    signal.addEventListener("abort", () => clearTimeout(this.timer));
  }

  /** A gesture. If it fails, the widget says why and the promise gives `undefined`. */
  send<Type extends keyof Requests & string>(
    type: Type,
    args: Args<Requests[Type]>,
    merge?: Merge<Args<Requests[Type]>>,
  ): Promise<Reply<Requests[Type]> | undefined> {
    return this.enqueue(type, args, false, merge) as Promise<Reply<Requests[Type]> | undefined>;
  }

  /** A look-up, such as a preview: it leaves the last gesture's messages on screen. */
  fetch<Type extends keyof Requests & string>(
    type: Type,
    args: Args<Requests[Type]>,
  ): Promise<Reply<Requests[Type]> | undefined> {
    return this.enqueue(type, args, true, latest) as Promise<Reply<Requests[Type]> | undefined>;
  }

  private enqueue<Given>(type: string, args: Given, quiet: boolean, merge?: Merge<Given>) {
    return new Promise((resolve) => {
      if (!this.model.send) return resolve(undefined);
      const waiting = this.queue.length > 1 ? this.queue.at(-1) : undefined;
      if (merge && waiting?.type === type) {
        waiting.args = merge(waiting.args as Given, args);
        waiting.settle.push(resolve);
        return;
      }
      this.queue.push({ id: `${this.view}-${this.sent++}`, type, args, quiet, settle: [resolve] });
      if (this.queue.length === 1) this.dispatch();
    });
  }

  private dispatch(): void {
    const request = this.queue[0];
    this.status.setBusy(request !== undefined);
    if (!request) return;
    this.timer = window.setTimeout(() => this.status.showSilence(), PATIENCE_MS);
    try {
      this.model.send?.({ id: request.id, type: request.type, args: request.args });
    } catch {
      this.status.showSilence(); // JupyterLab throws once the kernel has been shut down
    }
  }

  private receive(message: Message, buffers: DataView[]): void {
    const request = this.queue[0];
    if (message.id !== request?.id) return;
    clearTimeout(this.timer);
    if (message.kind === "progress") {
      this.status.showProgress(message, () => this.model.send?.({ type: "stop" }));
      return;
    }
    this.queue.shift();
    if (message.error || !request.quiet) this.status.showOutcome(message.error, message.warnings);
    const reply = message.text === undefined ? undefined : unpack({ text: message.text, buffers });
    for (const settle of request.settle) settle(reply);
    this.dispatch();
  }
}
