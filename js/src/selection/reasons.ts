// What the two views of the inspector share.
import type { Card } from "../parts/protocol";
import { once } from "../shared/channel";
import { button, h } from "../shared/dom";
import { signed } from "../shared/format";
import type { Claim, SelectionHost } from "./protocol";

const MOST_DECIMALS = 9;

export function pickInstead(
  host: SelectionHost,
  { position, name }: Card,
  key: string,
): HTMLElement {
  return button("Pick instead", () => host.python.send("pick_instead", { position }, once), {
    class: "ck-button ck-small",
    "aria-label": `Pick instead: row ${name}`,
    "data-key": key,
  });
}

/** With one claim, a bar shows each term's size; with two, they stand side by side. */
export function termTable(claims: Claim[], titles: string[] = []): HTMLElement {
  const names = claims[0]?.terms.map(([name]) => name) ?? [];
  const table = claims.map(({ terms, gain }) => [...terms.map(([, value]) => value), gain]);
  const largest = Math.max(...table.flat().map((value) => Math.abs(value ?? 0)));
  const format = aligned(largest, Math.max(...claims.map(({ gain }) => Math.abs(gain ?? 0))));
  const rows = [...names, "gain"].map((name, index) => {
    const values = table.map((column) => column[index] ?? null);
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, name),
      values.length === 1 && h("td", { class: "ck-bar" }, bar((values[0] ?? 0) / (largest || 1))),
      ...values.map((value) => h("td", {}, format(value))),
    );
  });
  const head = h("tr", {}, h("td"), ...titles.map((title) => h("th", { scope: "col" }, title)));
  return h("table", { class: "ck-table ck-terms" }, titles.length > 0 && head, ...rows);
}

/** The same decimals for all: three digits of the largest term, and at least two of the gain. */
function aligned(largest: number, gain: number): (value: number | null) => string {
  const place = (size: number) => -Math.floor(Math.log10(size));
  const decimals = Math.max(place(largest) + 2, Math.min(place(gain) + 1, place(largest) + 5), 0);
  if (decimals > MOST_DECIMALS || largest >= 1e6) return signed;
  return (value) => {
    if (value === null) return signed(value);
    const digits = Math.abs(value).toFixed(decimals);
    return Number(digits) === 0 ? digits : `${value > 0 ? "+" : "−"}${digits}`;
  };
}

function bar(fraction: number): HTMLElement {
  const left = 50 + 50 * Math.min(fraction, 0);
  return h("span", { style: `margin-left: ${left}%; width: ${50 * Math.abs(fraction)}%` });
}
