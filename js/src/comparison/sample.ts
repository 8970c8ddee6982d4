import { choose } from "../parts/choosing";
import { lead, type Parts, section } from "../parts/inspector";
import { smallButton } from "../parts/paging";
import { differences, isSmall, preview, rowName } from "../parts/previews";
import { openable } from "../parts/viewer";
import { h } from "../shared/dom";
import { percent } from "../shared/format";
import type { ComparisonHost, Example, Reason, Verdict } from "./protocol";

/** The chosen row: how rows like it have fared, why, and its nearest row of the other set. */
export function aboutSample(host: ComparisonHost): Parts {
  const chosen = host.read("_sample");
  if (!chosen) {
    const text = host.live ? "Click a row, on the map or below it." : "None was chosen.";
    return [h("p", { class: "ck-empty" }, text)];
  }
  const { card, text, reasons } = chosen;
  return [
    lead(host, [`Row ${rowName(card)}, from ${card.label}`], text, { ...card, label: null }),
    reasons.length > 0 && section(reasonTable(reasons, host.read("_verdict"))),
    card.preview.kind === "table" && neighbour(host, chosen),
    !isSmall(card) && section(openable(host, card)),
    card.preview.kind !== "table" && neighbour(host, chosen),
  ];
}

function reasonTable(reasons: Reason[], names: Verdict): HTMLElement {
  const titles = ["share of rows with", names.before, names.after];
  return h(
    "table",
    { class: "ck-table ck-shares" },
    h("tr", {}, ...titles.map((title) => h("th", { scope: "col" }, title))),
    ...reasons.map(({ name, like, before, after }) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, h("b", {}, name), ` ${like}`),
        ...[before, after].map((share) => h("td", {}, percent(share))),
      ),
    ),
  );
}

function neighbour(host: ComparisonHost, { nearest, contrast, same }: Example): HTMLElement {
  const { name, label, row } = nearest;
  const picture =
    contrast.picture &&
    h(
      "span",
      { class: "ck-figure ck-muted" },
      preview(contrast.picture, "Their difference"),
      "difference",
    );
  return section(
    h(
      "div",
      { class: "ck-row" },
      h(
        "p",
        { class: "ck-grow" },
        `Its nearest from ${label} is row ${name}${same ? ", which is the same" : ""}.`,
      ),
      host.live && smallButton("Choose it", () => choose(host, { row })),
    ),
    nearest.preview.kind !== "table" &&
      h("div", { class: "ck-lead" }, openable(host, nearest), picture),
    differences(contrast, label ?? ""),
  );
}
