import { latest } from "../../shared/channel";
import { button, field, fill, h, menu, svg } from "../../shared/dom";
import type { Point, SelectionHost } from "../protocol";
import { Reuse } from "../reuse";
import { colourTable, legend } from "./colours";
import { paintDots } from "./dots";
import { listenForGestures, ZOOM_STEP } from "./gestures";
import { axes, badgeAt, badgePlaces, markers } from "./markers";
import { Tooltip } from "./tooltip";
import { Viewport } from "./viewport";

const REACH_PX = 11;

/** The map of all samples, with its controls above and its legend below. */
export function mapPanel(host: SelectionHost) {
  const view = new Viewport();
  const canvas = h("canvas");
  const marks = svg("g");
  const reuse = new Reuse<SVGElement>();
  const loop = svg("polygon", { class: "ck-lasso" });
  const tooltip = new Tooltip(host);
  const surface = h(
    "div",
    {
      class: "ck-map",
      role: "application",
      tabindex: 0,
      "aria-label": "Map of all samples. Plus and minus zoom, and Shift with an arrow pans.",
    },
    canvas,
    svg("svg", { "aria-hidden": "true" }, marks, loop),
    tooltip.element,
  );
  const key = h("div", { class: "ck-legend" });

  let badges = new Map<number, Point>();
  let frame = 0;
  function redraw(): void {
    frame ||= requestAnimationFrame(() => {
      frame = 0;
      draw();
    });
  }
  function draw(): void {
    if (view.width === 0) return;
    const [scene, colours] = [host.read("_scene"), host.read("_colours")];
    const table = colourTable(host.theme.palette, colours.legend.scheme);
    paintDots(canvas, view, { scene, codes: colours.codes, table, lit: host.read("_lit") });
    const chosen = host.read("_sample").details?.card.row;
    badges = badgePlaces(view, host.read("_frame"));
    reuse.place(marks, [
      ...axes(view, scene),
      ...markers(reuse, view, host.read("_frame"), badges, chosen),
    ]);
  }

  // A badge covers the dots under it.
  const rowAt = (place: Point) => badgeAt(badges, place, REACH_PX) ?? view.nearest(place, REACH_PX);
  const mark = (path: Point[]) =>
    host.python.send("lasso", { polygon: path.map((place) => view.toScene(place)) }, latest);

  const lasso = button(
    "Lasso",
    () => {
      lasso.ariaPressed = String(lasso.ariaPressed !== "true");
    },
    { "aria-pressed": "false", title: "Drag to mark rows. Shift-drag always does." },
  );
  listenForGestures(surface, view, {
    moved: redraw,
    hover(place) {
      const row = place && rowAt(place);
      surface.style.cursor = row === undefined ? "" : "pointer";
      tooltip.follow(row, view.placeOf(row ?? 0), [view.width, view.height]);
    },
    async click(place) {
      const row = rowAt(place);
      if (row === undefined) return host.python.send("focus", { position: null }, latest);
      if ((await host.python.send("choose", { row }, latest)) === undefined) return;
      host.root.dispatchEvent(new Event("ck-choose"));
    },
    lassoes: (event) => host.live && (event.shiftKey || lasso.ariaPressed === "true"),
    lasso(path, finished) {
      loop.setAttribute("points", path.join(" "));
      if (finished) mark(path);
    },
  });

  const { colourings } = host.read("_scene");
  const colour = menu("Colour by", colourings, (name) =>
    host.python.send("colour", { name }, latest),
  );
  const zoom = (label: string, name: string, change: () => void) => {
    const press = () => {
      change();
      redraw();
    };
    return button(label, press, { "aria-label": name, title: name });
  };
  const bar = h(
    "div",
    { class: "ck-row" },
    host.live
      ? field("Colour by", colour)
      : h(
          "span",
          { class: "ck-muted" },
          `Coloured by ${new Map(colourings).get(host.read("_colours").name)}`,
        ),
    h("span", { class: "ck-push" }),
    host.live && lasso,
    h(
      "span",
      { class: "ck-joined" },
      zoom("+", "Zoom in", () => view.zoomBy(ZOOM_STEP)),
      zoom("−", "Zoom out", () => view.zoomBy(1 / ZOOM_STEP)),
      zoom("Fit", "Fit the map", () => view.reset()),
    ),
  );

  host.watch(["_scene"], () => view.setScene(host.read("_scene")));
  host.watch(["_scene", "_frame", "_colours", "_sample", "_lit", "theme"], redraw);
  host.watch(["_colours", "theme"], () => {
    colour.value = host.read("_colours").name;
    fill(key, ...legend(host.theme.palette, host.read("_colours").legend));
  });
  const resized = new ResizeObserver(() => {
    [view.width, view.height] = [surface.clientWidth, surface.clientHeight];
    draw();
  });
  resized.observe(surface);
  host.signal.addEventListener("abort", () => {
    resized.disconnect();
    cancelAnimationFrame(frame);
  });

  return {
    element: h("div", { class: "ck-map-panel" }, bar, surface, key),
    markAllInView: () =>
      mark([
        [0, 0],
        [view.width, 0],
        [view.width, view.height],
        [0, view.height],
      ]),
  };
}
