import { smallButton } from "../../parts/paging";
import type { Card } from "../../parts/protocol";
import type { Part } from "../../parts/tiles";
import { latest, once } from "../../shared/channel";
import { button, h } from "../../shared/dom";
import { count } from "../../shared/format";
import type { SelectionHost } from "../protocol";
import { sideBySide } from "../stories";
import type { Evidence } from "./protocol";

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
    shown.alike > 1 && others(host, shown, card),
    ...sideBySide(host, shown),
  ];
}

function actions(host: SelectionHost, { alike, excluded }: Evidence, { position }: Card): Part[] {
  const send = (request: "mark_topic" | "exclude") => () =>
    host.python.send(request, { position }, once);
  return [
    alike > 1 && smallButton(`Mark all ${count(alike)}`, send("mark_topic")),
    smallButton(excluded ? "Excluded" : "Exclude", send("exclude"), !excluded),
  ];
}

function others(host: SelectionHost, { alike, others }: Evidence, card: Card): HTMLElement {
  const link = ([position, name]: [number, string]) =>
    button(name, () => host.python.send("focus", { position }, latest), {
      class: "ck-tag ck-clip",
      "data-key": `alike ${position}`,
      "aria-current": String(position === card.position),
      disabled: !host.live,
    });
  const rest = alike - others.length;
  return h(
    "div",
    { class: "ck-alike" },
    ...others.map(link),
    rest > 0 && `and ${count(rest)} more`,
  );
}
