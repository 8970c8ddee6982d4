import { preview } from "../parts/previews";
import { once } from "../shared/channel";
import { button, fill, h } from "../shared/dom";
import { counted } from "../shared/format";
import type { CleaningHost, Evidence, Neighbour } from "./protocol";

/** Why the chosen finding was made, and the rows to judge it by. */
export function evidence(host: CleaningHost): HTMLElement {
  const sentence = h("p", { "aria-live": "polite" });
  const figures = h("div", { class: "ck-grounds-figures" });
  const frame = { class: "ck-grounds", role: "group", "aria-label": "Evidence", tabindex: 0 };
  const drop = button("Drop this row", () => host.python.send("drop", {}, once), {
    class: "ck-button ck-small",
    title: "D",
  });
  host.watch(["_evidence"], () => {
    const shown = host.read("_evidence");
    if (!shown) return;
    const pictured = shown.rows.some((row) => row.preview);
    sentence.textContent = shown.text;
    fill(
      figures,
      shown.votes.length > 0 && votes(shown),
      pictured && h("div", { class: "ck-pictures" }, ...shown.rows.map(picture)),
      shown.columns.length > 0 && (!pictured || shown.columns.length > 1) && table(shown),
    );
  });
  return h("div", frame, host.live && drop, sentence, figures);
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

function picture({ name, title, preview: shown }: Neighbour): HTMLElement {
  const caption = h("figcaption", {}, h("b", {}, name), ` ${title}`);
  return h("figure", {}, shown && preview(shown, `Row ${name}`), caption);
}

function table({ columns, telling, rows }: Evidence): HTMLElement {
  const cell = (tag: "th" | "td", text: string, place: number) => {
    const look = [place < telling && "ck-at-issue", text === "" && "ck-no-value"];
    const attributes = { title: text, class: look.filter(Boolean).join(" ") || undefined };
    return h(tag, attributes, text || "missing");
  };
  const row = ({ name, title, cells }: Neighbour) =>
    h(
      "tr",
      {},
      h("th", { scope: "row", title: `Row ${name}: ${title}` }, h("b", {}, name), ` ${title}`),
      ...cells.map((text, place) => cell("td", text, place)),
    );
  const heads = h("tr", {}, h("td"), ...columns.map((title, place) => cell("th", title, place)));
  return h(
    "div",
    { class: "ck-rows-beside", role: "group", "aria-label": "Rows to judge it by", tabindex: 0 },
    h("table", {}, h("thead", {}, heads), h("tbody", {}, ...rows.map(row))),
  );
}
