import { latest } from "../../shared/channel";
import { button, fill, h, svg } from "../../shared/dom";
import { counted } from "../../shared/format";
import { choose, prefersStillness } from "../choosing";
import type { Card, MapHost, Scene } from "../protocol";
import { Reuse } from "../reuse";
import { axes } from "./axes";
import { colourTable } from "./colours";
import { countLit, paintDots } from "./dots";
import { listenForGestures, ZOOM_STEP } from "./gestures";
import { legend } from "./legend";
import { markers, type Pin, pinAt, pinsInView } from "./markers";
import { colourMenu } from "./menus";
import { paintRings, ringKey } from "./rings";
import { Tooltip } from "./tooltip";
import type { Point } from "./viewport";
import { Viewport } from "./viewport";

const REACH_PX = 11;
const GLIDE_MS = 600;

/** The map of all samples, with its controls above and its legend below. */
export class MapPanel {
  readonly element: HTMLElement;
  private readonly view = new Viewport();
  private readonly canvas = h("canvas");
  private readonly marks = svg("g");
  private readonly loop = svg("polygon", { class: "ck-lasso" });
  private readonly reuse = new Reuse<SVGElement>();
  private readonly lasso = button(
    "Lasso",
    () => {
      this.lasso.ariaPressed = String(this.lasso.ariaPressed !== "true");
    },
    { "aria-pressed": "false", title: "Drag to mark rows. Shift-drag always does." },
  ) as HTMLElement;
  private readonly outside = button(null, () => this.showAll(), {
    class: "ck-button ck-small ck-quiet ck-outside",
    title: "Zoom out to every row",
    hidden: true,
  });
  private pins: Pin[] = [];
  private frame = 0;
  private readonly note = h("span", { class: "ck-map-caption", role: "status" });
  /** It lags behind Python's while a lasso is being drawn. */
  private scene: Scene;
  private lassoing = false;
  /** Where the rows are coming from, while a better map takes the place of an interim one. */
  private glide?: { from: Scene; start: number };

  /**
   * `known` gives the cards on screen, which the tooltip can show without asking Python.
   * `menu` stands beside the one for colours.
   */
  constructor(
    private readonly host: MapHost,
    known: () => Card[],
    menu: HTMLElement | false = false,
  ) {
    this.scene = host.read("_scene");
    const tooltip = new Tooltip(host, known);
    const lit = h("span", { class: "ck-map-note" });
    const surface = h(
      "div",
      {
        class: "ck-map",
        role: "application",
        tabindex: 0,
        "aria-label": "Map of all rows. Plus and minus zoom, and Shift with an arrow pans.",
      },
      this.canvas,
      svg("svg", { "aria-hidden": "true" }, this.marks, this.loop),
      h("div", { class: "ck-map-notes" }, this.note, lit),
      tooltip.element,
    );
    const framed = h("div", { class: "ck-map-frame" }, surface, this.outside);
    const key = h("div", { class: "ck-legend" });
    const ringed = h("div", { class: "ck-legend ck-ring-key" });
    this.element = h("div", { class: "ck-map-panel" }, this.controls(menu), framed, ringed, key);
    this.listen(surface, tooltip);

    host.watch(["_scene"], () => this.showScene());
    host.watch(["_marks", "_colours", "_lit", "_rings", "theme"], () => this.redraw());
    host.watch(["_colours", "theme"], () =>
      fill(key, ...legend(host.theme.palette, host.read("_colours").legend)),
    );
    host.watch(["_rings", "_scene", "_colours"], () => {
      const rings = host.read("_scene").others && host.read("_rings");
      ringed.hidden = !rings;
      fill(ringed, ...(rings ? ringKey(rings, this.coloured) : []));
    });
    host.watch(["_lit"], () => {
      const { rows, text } = host.read("_lit") ?? {};
      fill(lit, text);
      // Rows that a warning points at are often the far ones.
      const hidden =
        rows && this.view.atHome && this.view.width > 0 && this.view.countOutside(rows);
      if (hidden && hidden > countLit(rows) / 4) this.showAll();
    });
    const resized = new ResizeObserver(() => {
      [this.view.width, this.view.height] = [surface.clientWidth, surface.clientHeight];
      this.countFarRows();
      this.draw();
    });
    resized.observe(surface);
    host.signal.addEventListener("abort", () => {
      resized.disconnect();
      cancelAnimationFrame(this.frame);
    });
  }

  markAllInView(): void {
    const { width, height } = this.view;
    this.mark([
      [0, 0],
      [width, 0],
      [width, height],
      [0, height],
    ]);
  }

  /** Whether the dots have colours of their own, with which the rings must not compete. */
  private get coloured(): boolean {
    const shown = this.host.read("_colours").legend;
    return shown.scheme !== "classes" || shown.names.length > 0;
  }

  private showScene(): void {
    if (this.lassoing) return;
    const [earlier, scene] = [this.scene, this.host.read("_scene")];
    const glides = earlier.interim && !scene.interim && this.view.width > 0 && !prefersStillness();
    this.scene = scene;
    const { origin, scale } = this.view;
    this.view.setScene(scene);
    const from = glides && this.view.carry(earlier, origin, scale);
    this.glide = from ? { from, start: performance.now() } : undefined;
    this.note.textContent = scene.note;
    this.note.classList.toggle("ck-coming", scene.interim);
    this.moved();
  }

  private mark(path: Point[]): void {
    const polygon = path.map((place) => this.view.toScene(place));
    this.host.python.send("lasso", { polygon, interim: this.scene.interim }, latest);
  }

  private controls(menu: HTMLElement | false): HTMLElement {
    const { host, view } = this;
    const zoom = (label: string, name: string, change: () => void) => {
      const press = () => {
        change();
        this.moved();
      };
      return button(label, press, { "aria-label": name, title: name });
    };
    return h(
      "div",
      { class: "ck-row" },
      colourMenu(host),
      menu,
      h("span", { class: "ck-push" }),
      host.live && this.lasso,
      h(
        "span",
        { class: "ck-joined" },
        zoom("+", "Zoom in", () => view.zoomBy(ZOOM_STEP)),
        zoom("−", "Zoom out", () => view.zoomBy(1 / ZOOM_STEP)),
        zoom("Fit", "Fit the map", () => view.reset()),
      ),
    );
  }

  private listen(surface: HTMLElement, tooltip: Tooltip): void {
    const { host, view } = this;
    // A badge covers the dots under it.
    const rowAt = (place: Point) =>
      pinAt(this.pins, place, REACH_PX)?.row ?? view.nearest(place, REACH_PX);
    listenForGestures(surface, view, {
      moved: () => this.moved(),
      hover(place) {
        const row = place && rowAt(place);
        surface.style.cursor = row === undefined ? "" : "pointer";
        tooltip.follow(row, view.placeOf(row ?? 0), [view.width, view.height]);
      },
      click(place) {
        const row = rowAt(place);
        if (row === undefined) host.python.send("focus", { position: null }, latest);
        else choose(host, { row });
      },
      lassoes: (event) => host.live && (event.shiftKey || this.lasso.ariaPressed === "true"),
      lasso: (path, finished) => {
        this.loop.setAttribute("points", path.join(" "));
        if (finished) this.mark(path);
        this.lassoing = path.length > 0;
        if (this.scene !== host.read("_scene")) this.showScene();
      },
    });
  }

  private showAll(): void {
    this.view.showAll();
    this.moved();
  }

  private moved(): void {
    this.countFarRows();
    this.redraw();
  }

  private countFarRows(): void {
    const far = this.view.atHome && this.view.width > 0 ? this.view.countOutside() : 0;
    this.outside.hidden = far === 0;
    this.outside.textContent = `Show ${counted(far, "far row")}`;
  }

  private redraw(): void {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  }

  /** The scene or, during a glide, the rows on their way to it. */
  private sceneNow(): Scene {
    const share = this.glide ? (performance.now() - this.glide.start) / GLIDE_MS : 1;
    if (!this.glide || share >= 1) {
      this.glide = undefined;
      return this.scene;
    }
    this.redraw();
    const eased = share * share * (3 - 2 * share);
    const between = (from: Float32Array, to: Float32Array) =>
      from.map((value, row) => value + eased * ((to[row] as number) - value));
    const { from } = this.glide;
    return { ...this.scene, x: between(from.x, this.scene.x), y: between(from.y, this.scene.y) };
  }

  private draw(): void {
    const { host, view } = this;
    if (view.width === 0) return;
    const [scene, colours, marks] = [this.sceneNow(), host.read("_colours"), host.read("_marks")];
    view.scene = scene;
    const table = colourTable(host.theme.palette, colours.legend.scheme);
    const lit = host.read("_lit")?.rows ?? null;
    paintDots(this.canvas, view, { scene, codes: colours.codes, table, lit });
    const rings = host.read("_rings");
    if (rings && scene.others && !this.glide) {
      const style = { faded: lit !== null, quiet: this.coloured };
      paintRings(this.canvas, view, host.theme.palette, scene.others, rings, style);
    }
    this.pins = pinsInView(view, marks);
    this.reuse.place(this.marks, [
      ...axes(view, scene),
      ...markers(this.reuse, view, marks, this.pins),
    ]);
  }
}
