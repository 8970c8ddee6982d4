import { pager } from "../../parts/gallery";
import { smallButton } from "../../parts/paging";
import type { Part } from "../../parts/tiles";
import { latest, once } from "../../shared/channel";
import { fill, h } from "../../shared/dom";
import { counted } from "../../shared/format";
import type { ColumnLine, Findings, Section, SelectionHost, StoryLine } from "../protocol";
import { line, storyFrame } from "../stories";
import { evidence } from "./evidence";

/** What an audit found, by kind, beside the evidence for the chosen finding. */
export function findings(host: SelectionHost) {
  const title = "Findings";
  const open = () => void host.python.send("audit", {}, once);
  const { element, bar, body, list, side } = storyFrame(host, title);

  host.watch(["_findings"], () => {
    const found = host.read("_findings");
    element.classList.toggle("ck-needless", !host.live && found.state !== "done");
    body.hidden = found.sections.length + found.columns.length === 0;
    fill(
      bar,
      h("h3", { class: "ck-heading" }, title),
      h("span", { class: "ck-aside", role: "status" }, summary(found)),
      found.dropped && h("span", { class: "ck-dropped" }, found.dropped),
      found.state === "idle" && smallButton("Audit the rows", open),
    );
    fill(list, ...found.sections.map((each) => section(host, each)), columns(host, found.columns));
    fill(side, ...(found.evidence ? evidence(host, found.evidence) : [invitation(host, found)]));
  });
  return { title, element, open };
}

function summary({ state, summary, columns }: Findings): string {
  if (state === "running") return "Looking for typos, odd values, doubtful labels and twins…";
  if (state === "idle") return "The rows have not been audited.";
  if (columns.length === 0) return summary;
  return `${summary} See also ${counted(columns.length, "remark")} on whole columns.`;
}

function invitation(host: SelectionHost, { columns }: Findings): HTMLElement {
  const marked = columns.find((each) => each.marked && each.rows > 0);
  const text = marked
    ? `Marked ${counted(marked.rows, "row")} on the map.`
    : "Choose a finding to see the evidence.";
  return h("p", { class: "ck-empty" }, host.live && text);
}

function section(host: SelectionHost, { title, rows, paging, lines }: Section): HTMLElement {
  return kind(
    title,
    [
      h("span", { class: "ck-aside" }, counted(rows, "row")),
      h("span", { class: "ck-row ck-push" }, ...pager(host, paging)),
    ],
    lines.map((each) => rowLine(host, each)),
  );
}

function rowLine(host: SelectionHost, { position, name, text, rows, excluded, chosen }: StoryLine) {
  return line(
    host,
    { "data-key": `finding ${position}`, "aria-current": String(chosen) },
    () => host.python.send("focus", { position }, latest),
    h("span", { class: "ck-grow" }, text),
    rows > 1
      ? h("span", { class: "ck-tag" }, counted(rows, "row"))
      : h("span", { class: "ck-finding-name ck-clip", title: `Row ${name}` }, `row ${name}`),
    excluded && h("span", { class: "ck-tag" }, "excluded"),
  );
}

function columns(host: SelectionHost, all: ColumnLine[]): Part {
  const lines = all.map(({ text, rows, marked }, number) =>
    line(
      host,
      { "data-key": `column ${number}`, "aria-current": String(marked && rows > 0) },
      rows > 0 && (() => host.python.send("mark_column", { number }, latest)),
      h("span", { class: "ck-grow" }, text),
    ),
  );
  return lines.length > 0 && kind("Columns", [], lines);
}

function kind(title: string, extras: Part[], lines: HTMLElement[]): HTMLElement {
  const head = h("div", { class: "ck-row" }, h("h4", { class: "ck-heading" }, title), ...extras);
  return h("div", { class: "ck-finding-kind", role: "group", "aria-label": title }, head, ...lines);
}
