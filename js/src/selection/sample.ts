import { lead, type Parts, section } from "../parts/inspector";
import { differences, isSmall, rowName } from "../parts/previews";
import { spread, spreadKey } from "../parts/spreads";
import { openable } from "../parts/viewer";
import { once } from "../shared/channel";
import { button, h } from "../shared/dom";
import { number } from "../shared/format";
import type { Details, Role, SelectionHost, Standing } from "./protocol";
import { pickInstead, termTable } from "./reasons";
import { sideTag, symbol } from "./symbols";

/** Asks the inspector to turn to the step at the cursor. */
export const SHOW_STEP = "ck-show-step";

/** The chosen sample: what it is, what it stands for, and how it fared against the winner. */
export function aboutSample(host: SelectionHost): Parts {
  const { position, details } = host.read("_sample");
  if (!details) {
    const invitation = host.live ? "Click a row, on the map or below it." : "None was chosen.";
    const text = position === null ? invitation : `The row at position ${position} was dropped.`;
    return [h("p", { class: "ck-empty" }, text)];
  }
  const { card, spreads, remark } = details;
  const { place, text } = details.standing;
  const role = [place, details.number].filter(Boolean).join(" ");
  const title = place
    ? [symbol(place), `Row ${rowName(card)}: ${role}`]
    : [`Why not row ${rowName(card)}?`];
  const itself = !isSmall(card) && section(openable(host, card));
  const group =
    spreads.length > 0 &&
    section(
      spreadKey("its group", host.read("_heading").aimed ? "the target" : "all rows"),
      h("ul", { class: "ck-spreads" }, ...spreads.map(spread)),
    );
  return [
    lead(host, title, text, card),
    remark && h("p", { class: "ck-remark" }, remark),
    host.live && h("div", { class: "ck-row" }, ...actions(host, details)),
    // A text says more than its group's columns do, and a row of a table says less.
    ...(card.preview.kind === "table" ? [group, itself] : [itself, group]),
    standing(host, details.standing),
    nearest(host, details),
  ];
}

function standing(host: SelectionHost, { claims, witness }: Standing): Parts[number] {
  const picked = "claim" in (host.read("_why")?.reason ?? {});
  const table =
    claims.length > 0 &&
    termTable(claims, claims.length > 1 ? ["this", picked ? "the pick" : "the best"] : []);
  const tag = witness !== null && h("p", {}, sideTag(witness));
  return (tag || table) && section(tag, table);
}

function nearest(host: SelectionHost, { standing, beside }: Details): Parts[number] {
  if (!beside || standing.place === "prototype") return null;
  const { prototype, contrast, distance } = beside;
  const name = `prototype ${beside.number}`;
  return section(
    h("p", {}, `Its nearest is ${name}, at distance ${number(distance)}.`),
    differences(contrast, name),
    prototype.preview.kind !== "table" &&
      h("div", { class: "ck-nearest" }, openable(host, prototype)),
  );
}

async function goToStep(host: SelectionHost, step: number): Promise<void> {
  const reply = await host.python.send("goto", { step }, once);
  if (reply !== undefined) host.root.dispatchEvent(new Event(SHOW_STEP));
}

function actions(host: SelectionHost, { card, beside, standing }: Details): Parts {
  const { place, replaceable, step } = standing;
  const { position } = card;
  const action = (label: string, press: () => void) =>
    button(label, press, { class: "ck-button ck-small", "data-key": label });
  const make = (role: Role) => () => host.python.send("pick", { position, role }, once);
  return [
    step !== null && action(`Go to step ${step}`, () => goToStep(host, step)),
    replaceable && pickInstead(host, card, "instead"),
    place === null && action("Make prototype", make("prototype")),
    place === "criticism" && action("Promote to prototype", make("prototype")),
    place === null && beside && action("Make criticism", make("criticism")),
    place !== "excluded" &&
      action("Exclude", () => host.python.send("exclude", { position }, once)),
  ];
}
