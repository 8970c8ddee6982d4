import { smallButton } from "../../parts/paging";
import { caption, isSmall } from "../../parts/previews";
import type { Card } from "../../parts/protocol";
import type { Part } from "../../parts/tiles";
import { openable } from "../../parts/viewer";
import { latest, once } from "../../shared/channel";
import { button, h } from "../../shared/dom";
import { count } from "../../shared/format";
import type { SelectionHost } from "../protocol";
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
    shown.previews && previews(host, shown),
    shown.features.length > 0 && table(shown),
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

function previews(host: SelectionHost, { groups }: Evidence): HTMLElement {
  const small = groups.every(({ cards }) => cards.every(isSmall));
  const figure = (card: Card) =>
    h("div", { class: "ck-figure" }, openable(host, card), caption(card));
  return h(
    "div",
    { class: small ? "ck-beside-finding ck-side-by-side" : "ck-beside-finding" },
    ...groups.map(({ title, cards }) =>
      h(
        "div",
        { style: `--ck-cards: ${cards.length}` },
        h("span", { class: "ck-muted ck-clip", title }, title),
        ...cards.map(figure),
      ),
    ),
  );
}

function table({ groups, features, more_features }: Evidence): HTMLElement {
  const cell = (tag: "th" | "td", text: string, attributes = {}) =>
    h(tag, { title: text, ...attributes }, text);
  const names = groups.flatMap(({ cards }) => cards.map(({ name }) => name));
  return h(
    "table",
    { class: "ck-evidence-table" },
    more_features > 0 && h("caption", {}, `and ${count(more_features)} more columns`),
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        h("td"),
        ...groups.map(({ title, cards }) =>
          cell("th", title, { colspan: cards.length, class: "ck-span" }),
        ),
      ),
      h("tr", {}, h("td"), ...names.map((name) => cell("th", name))),
    ),
    h(
      "tbody",
      {},
      ...features.map(({ name, cells, telling }) =>
        h(
          "tr",
          { class: telling && "ck-telling" },
          cell("th", name, { scope: "row" }),
          ...cells.map((text) => cell("td", text)),
        ),
      ),
    ),
  );
}
