import { smallButton } from "../../parts/paging";
import type { Card } from "../../parts/protocol";
import type { Part } from "../../parts/tiles";
import { latest, once } from "../../shared/channel";
import { button, h } from "../../shared/dom";
import { count, counted } from "../../shared/format";
import type { Correction, Evidence, SelectionHost } from "../protocol";
import { sideBySide } from "../stories";

/** The chosen finding, what can be done about it, and the rows to judge it by. */
export function evidence(host: SelectionHost, shown: Evidence): Part[] {
  const card = shown.groups[0]?.cards[0];
  if (!card) return [];
  return [
    h(
      "div",
      { class: "ck-row" },
      h("h4", { class: "ck-heading ck-clip" }, `Row ${card.name} is worth a look`),
      host.live && h("span", { class: "ck-row ck-push" }, ...actions(host, shown, card)),
    ),
    h("p", {}, shown.text),
    shown.votes.length > 0 && votes(shown),
    shown.alike > 1 && changes(host, shown),
    ...sideBySide(host, shown),
  ];
}

function actions(host: SelectionHost, { alike, excluded }: Evidence, { position }: Card): Part[] {
  const send = (request: "mark_story" | "exclude") => () =>
    host.python.send(request, { position }, once);
  return [
    alike > 1 && smallButton(`Mark all ${count(alike)}`, send("mark_story")),
    smallButton(excluded ? "Excluded" : "Exclude", send("exclude"), !excluded),
  ];
}

/** The values that the cell was set against, each with a bar for its rows. */
function votes({ votes, votes_title }: Evidence): HTMLElement {
  const most = Math.max(...votes.map(({ rows }) => rows));
  return h(
    "div",
    { class: "ck-votes", role: "group", "aria-label": votes_title },
    h("span", { class: "ck-muted ck-clip", title: votes_title }, votes_title),
    ...votes.map(({ text, rows, own }) =>
      h(
        "div",
        { class: own && "ck-dissent" },
        h("span", { class: "ck-clip", title: text }, text),
        h("i", { style: `width: ${(100 * rows) / most}%` }),
        h("span", {}, counted(rows, "row")),
      ),
    ),
  );
}

function changes(host: SelectionHost, { alike, changes }: Evidence): HTMLElement {
  const link = ({ position, text, meant, rows, chosen }: Correction) => {
    const label = `${text}${meant && ` → ${meant}`}${rows > 1 ? ` (${count(rows)})` : ""}`;
    return button(label, () => host.python.send("focus", { position }, latest), {
      class: "ck-tag ck-clip",
      title: label,
      "data-key": `alike ${position}`,
      "aria-current": String(chosen),
      disabled: !host.live,
    });
  };
  const rest = changes.reduce((left, { rows }) => left - rows, alike);
  return h(
    "div",
    { class: "ck-alike" },
    h("span", {}, changes[0]?.meant ? "What to change" : "Rows like it"),
    ...changes.map(link),
    rest > 0 && `and ${counted(rest, "more row")}`,
  );
}
