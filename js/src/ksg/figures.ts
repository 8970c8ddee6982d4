import type { View } from "../shared/chart";
import { button, fill, h } from "../shared/dom";
import { count, counted } from "../shared/format";
import { brushOnDrag, chooseOnClick } from "./gestures";
import { low, type Options, plot } from "./plot";
import type { EstimateHost, PartName } from "./protocol";
import { legend } from "./story";
import { whenShown } from "./watch";

const PACKETS = ["_overview", "_point", "_marking"] as const;

/** The linked charts, each under its caption. */
export function figures(host: EstimateHost, extra?: HTMLElement): HTMLElement {
  const gesture = (connect: (host: EstimateHost, view: View) => void) =>
    host.live ? (view: View) => connect(host, view) : undefined;
  const linked = (name: PartName, title: string, options: Options, aside?: HTMLElement) => {
    const chart = plot(host, name, { connect: gesture(chooseOnClick), ...options });
    host.watch([...PACKETS], () => chart.feed(PACKETS.map((each) => host.read(each)?.content)));
    const element = figure(name, title, chart.element, aside);
    whenShown(host, "_overview", ({ parts }) => {
      element.hidden = !parts.includes(name);
    });
    return element;
  };
  const square = (width: number) => width;
  const tall = (width: number) => Math.max(width, 260); // room for lanes beside long labels
  const joint = { label: "y against x, with the point's strips", height: tall };
  const distances = { label: "Distances from the chosen point", height: square };
  const small = extra ? low : (width: number) => Math.min(width, 150);
  const counts = { label: "The two counts of each row", height: small };
  const histogram = { label: "Histogram of local mutual information", height: small };
  return h(
    "div",
    { class: "ck-ksg-figures" },
    linked("joint", "All rows", joint, sampleNote(host)),
    h(
      "div",
      { class: "ck-ksg-middle" },
      linked("distances", "Close up, from the point", distances),
      legend(host),
    ),
    h(
      "div",
      { class: "ck-ksg-side" },
      linked("counts", "Each row’s counts", counts, countsNote(host)),
      linked(
        "histogram",
        "Local MI",
        { ...histogram, connect: gesture(brushOnDrag) },
        unmark(host),
      ),
      extra,
    ),
  );
}

export function figure(name: PartName, title: string, chart: HTMLElement, aside?: HTMLElement) {
  const heading = h("span", { class: "ck-heading" }, title);
  const caption = h("div", { class: "ck-ksg-caption" }, heading, aside);
  return h("div", { "data-part": name }, caption, chart);
}

function sampleNote(host: EstimateHost): HTMLElement {
  const note = h("span", { class: "ck-muted" });
  whenShown(host, "_overview", ({ rows, drawn }) => {
    note.textContent = drawn < rows ? `a sample of ${count(drawn)} in ${count(rows)}` : count(rows);
    note.title = drawn < rows ? "The counts and the histograms use every row." : "";
  });
  return note;
}

function countsNote(host: EstimateHost): HTMLElement {
  const note = h("span", { class: "ck-muted" });
  whenShown(host, "_overview", ({ rows, content }) => {
    note.textContent = content.data.counts?.position?.length === rows ? "" : "sample";
  });
  return note;
}

function unmark(host: EstimateHost): HTMLElement {
  const note = h("span", { class: "ck-muted" });
  const clear = () => host.python.send("unmark", {});
  whenShown(host, "_marking", ({ marked }) => {
    const attributes = {
      class: "ck-button ck-small",
      "aria-label": `Unmark ${counted(marked, "row")}`,
    };
    fill(note, host.live && (marked ? button("Unmark", clear, attributes) : "drag to mark"));
  });
  return note;
}
