// What the two views of the inspector share.
import { isSmall } from "../parts/previews";
import type { Card } from "../parts/protocol";
import { openable } from "../parts/viewer";
import { once } from "../shared/channel";
import { button, h } from "../shared/dom";
import { signed } from "../shared/format";
import type { Claim, SelectionHost } from "./protocol";

export type Parts = (HTMLElement | null | false | "")[];

export function lead(
  host: SelectionHost,
  title: (SVGElement | string | null)[],
  text: string,
  card: Card | null,
): HTMLElement {
  const label = card?.label && h("span", { class: "ck-aside" }, ` label ${card.label}`);
  return h(
    "div",
    { class: "ck-lead" },
    card && isSmall(card) && openable(host, card),
    h("div", {}, h("h3", { class: "ck-heading" }, ...title, label), h("p", {}, text)),
  );
}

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
