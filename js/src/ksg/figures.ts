import type { View } from "../shared/chart";
import { button, fill, h } from "../shared/dom";
import { count, counted } from "../shared/format";
import { brushOnDrag, chooseOnClick, setKOnClick } from "./gestures";
import { plot } from "./plot";
import type { Panel, PartName } from "./protocol";
import { legend } from "./story";

/** The five linked charts, each under its caption. */
export function figures(host: Panel): HTMLElement {
  const gesture = (connect: (host: Panel, view: View) => void) =>
    host.live ? (view: View) => connect(host, view) : undefined;
  const square = { height: (width: number) => width, connect: gesture(chooseOnClick) };
  const low = (width: number) => Math.round(Math.min(110, Math.max(68, 0.36 * width)));
  const charts = {
    joint: plot(host, "joint", {
      ...square,
      height: (width) => width + 28,
      label: "y against x, with the point's strips",
    }),
    distances: plot(host, "distances", { ...square, label: "Distances from the chosen point" }),
    counts: plot(host, "counts", { ...square, height: low, label: "The two counts of each row" }),
    histogram: plot(host, "histogram", {
      label: "Histogram of local mutual information",
      height: low,
      connect: gesture(brushOnDrag),
    }),
    curve: plot(host, "curve", {
      label: "The estimate against k",
      height: low,
      connect: gesture(setKOnClick),
    }),
  };
  const figure = (name: PartName, title: string, aside?: HTMLElement, ...below: HTMLElement[]) => {
    const caption = h(
      "div",
      { class: "ck-ksg-caption" },
      h("span", { class: "ck-heading" }, title),
      aside,
    );
    const element = h("div", { "data-part": name }, caption, charts[name].element, ...below);
    host.watch(["_overview"], () => {
      element.hidden = !host.read("_overview").parts.includes(name);
    });
    return element;
  };
  const key = legend(host);
  return h(
    "div",
    { class: "ck-ksg-figures" },
    figure("joint", "All rows", sampleNote(host)),
    h("div", { class: "ck-ksg-middle" }, figure("distances", "Close up, from the point"), key),
    h(
      "div",
      { class: "ck-ksg-side" },
      figure("counts", "Each row’s counts", countsNote(host)),
      figure("histogram", "Local MI", brushNote(host)),
      figure("curve", "Effect of k", curveNote(host)),
    ),
  );
}

function sampleNote(host: Panel): HTMLElement {
  const note = h("span", { class: "ck-muted ck-clip" });
  host.watch(["_overview"], () => {
    const { rows, drawn } = host.read("_overview");
    const sampled = `a sample of ${count(drawn)} in ${count(rows)}; counts are exact`;
    note.textContent = drawn < rows ? sampled : count(rows);
  });
  return note;
}

function countsNote(host: Panel): HTMLElement {
  const note = h("span", { class: "ck-muted ck-clip" });
  host.watch(["_overview"], () => {
    const { rows, content } = host.read("_overview");
    note.textContent = content.data.counts?.position?.length === rows ? "" : "a sample";
  });
  return note;
}

function brushNote(host: Panel): HTMLElement {
  const note = h("span", { class: "ck-muted ck-clip" });
  const clear = () => host.python.send("clear_brush", {});
  host.watch(["_marking"], () => {
    const { brushed } = host.read("_marking");
    const marked = counted(brushed, "row");
    const attributes = { class: "ck-button ck-small", "aria-label": `Unmark ${marked}` };
    if (!host.live) fill(note, brushed > 0 && `${marked} marked`);
    else fill(note, brushed ? button(`${marked} ×`, clear, attributes) : "drag to mark");
  });
  return note;
}

function curveNote(host: Panel): HTMLElement {
  const note = h("span", { class: "ck-muted ck-clip" });
  const complete = () => host.python.send("complete_curve", {});
  host.watch(["_overview"], () => {
    const { curve, method } = host.read("_overview");
    note.title = "Bars are one standard error. The band holds 95% of estimates under independence.";
    if (curve === "complete")
      return fill(note, method === "conditional" ? "±1 s.e." : "band: chance");
    const label = curve === "bare" ? "Error bars" : "Compute";
    fill(note, host.live && button(label, complete, { class: "ck-button ck-small" }));
  });
  return note;
}
