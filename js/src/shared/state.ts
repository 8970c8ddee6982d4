import { listen, type Model } from "./model";
import { type Packet, unpack } from "./packet";

/**
 * The browser's copy of what critickit/widgets/packets.py publishes.
 *
 * Changes come numbered. After a missed one the copy is not `whole` until Python has sent all of
 * it again, which is the event "mended".
 */
export class State extends EventTarget {
  whole = true;
  private revision: number;
  private asking = false;
  private askedMeanwhile = false;
  private readonly unpacked = new WeakMap<Packet, unknown>();

  constructor(
    private readonly model: Model,
    private readonly resend: () => Promise<unknown>,
    signal: AbortSignal,
  ) {
    super();
    this.revision = model.get("_revision") as number;
    listen(model, "change:_revision", () => this.advance(), signal);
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

  /** Python says that it has reached this revision. */
  expect(revision: number): void {
    if (revision > this.revision || !this.whole) this.ask();
  }

  private advance(): void {
    const revision = this.model.get("_revision") as number;
    const resent = revision === this.model.get("_resent");
    this.whole = resent || (this.whole && revision === this.revision + 1);
    this.revision = revision;
    if (resent) this.dispatchEvent(new Event("mended"));
    else if (!this.whole) this.ask();
  }

  private async ask(): Promise<void> {
    this.askedMeanwhile = this.asking;
    if (this.asking) return;
    this.asking = true;
    const answered = (await this.resend()) !== undefined;
    this.asking = false;
    // An interrupt drops the requests that wait, and its own reply then shows what is missing.
    if (answered ? !this.whole : this.askedMeanwhile) this.ask();
  }
}
