import type { Protocol } from "../shared/channel";
import { h } from "../shared/dom";
import type { Host } from "../shared/host";

/** Shows Python's value, and goes back to it when an entry is empty or refused. */
export function numberField<Packets, Requests extends Protocol<Requests>>(
  host: Host<Packets, Requests>,
  name: string,
  packet: keyof Packets & string,
  value: () => number | null | undefined,
  enter: (value: number) => Promise<unknown>,
): HTMLInputElement {
  const input = h("input", { class: "ck-input", type: "number", "aria-label": name });
  const show = () => {
    input.value = String(value() ?? "");
  };
  host.bind(input, [packet], show, async () => input.value !== "" && enter(input.valueAsNumber));
  return input;
}
