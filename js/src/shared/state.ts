import { listen, type Model } from "./model";
import { type Packet, unpack } from "./packet";

/**
 * The browser's copy of what critickit/widgets/packets.py publishes.
 *
 * Each message has its revision, and holds all that changed since an earlier one. If that one was
 * missed, the copy is not `whole` until Python has sent all of it again: the event "mended".
 */
export class State extends EventTarget {
  /** The latest revision of which no part is missing, and the latest that Python has named. */
  private complete: number;
  private expected = 0;
  private readonly unpacked = new WeakMap<Packet, unknown>();

  /** `resend` asks Python for the whole state, unless that is being asked already. */
  constructor(
    private readonly model: Model,
    private readonly resend: () => void,
    signal: AbortSignal,
  ) {
    super();
    this.complete = this.revision;
    listen(model, "change:_revision", () => this.advance(), signal);
  }

  get whole(): boolean {
    return this.complete === this.revision;
  }

  read(name: string): unknown {
    const packet = this.model.get(name) as Packet;
    if (!this.unpacked.has(packet)) {
      this.unpacked.set(
        packet,
        unpack(packet, (key) => this.read(key)),
      );
    }
    return this.unpacked.get(packet);
  }

  /** Python has reached this revision. Every reply says so, and so asks again after a failure. */
  expect(revision: number): void {
    this.expected = Math.max(this.expected, revision);
    if (this.complete < this.expected) this.resend();
  }

  private get revision(): number {
    return this.model.get("_revision") as number;
  }

  private advance(): void {
    const since = this.model.get("_since") as number;
    if (since <= this.complete) this.complete = this.revision;
    if (since === 0) this.dispatchEvent(new Event("mended"));
    this.expect(this.revision);
  }
}
