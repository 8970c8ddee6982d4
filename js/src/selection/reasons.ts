// What the two views of the inspector share.
import type { Card } from "../parts/protocol";
import { once } from "../shared/channel";
import { button, h } from "../shared/dom";
import { signed } from "../shared/format";
import type { Claim, SelectionHost } from "./protocol";

export function pickInstead(
  host: SelectionHost,
  { position, name }: Card,
  key: string,
): HTMLElement {
  return button("Pick instead", () => host.python.send("pick_instead", { position }, once), {
    class: "ck-button ck-small",
    "aria-label": `Pick instead: sample ${name}`,
    "data-key": key,
  });
}

/** With one claim, a bar shows each term's size; with two, they stand side by side. */
export function termTable(claims: Claim[], titles: string[] = []): HTMLElement {
  const names = claims[0]?.terms.map(([name]) => name) ?? [];
  const table = claims.map(({ terms, gain }) => [...terms.map(([, value]) => value), gain]);
  const largest = Math.max(...table.flat().map((value) => Math.abs(value ?? 0)));
  const rows = [...names, "gain"].map((name, index) => {
    const values = table.map((column) => column[index] ?? null);
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, name),
      values.length === 1 && h("td", { class: "ck-bar" }, bar((values[0] ?? 0) / (largest || 1))),
      ...values.map((value) => h("td", {}, signed(value))),
    );
  });
  const head = h("tr", {}, h("td"), ...titles.map((title) => h("th", { scope: "col" }, title)));
  return h("table", { class: "ck-terms" }, titles.length > 0 && head, ...rows);
}

function bar(fraction: number): HTMLElement {
  const left = 50 + 50 * Math.min(fraction, 0);
  return h("span", { style: `margin-left: ${left}%; width: ${50 * Math.abs(fraction)}%` });
}
