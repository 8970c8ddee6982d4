import { Gallery, markedGallery } from "../parts/gallery";
import { smallButton } from "../parts/paging";
import { isSmall } from "../parts/previews";
import type { Card, Paging } from "../parts/protocol";
import { Tabs } from "../parts/tabs";
import { type Part, pairTile, tile, withFigure } from "../parts/tiles";
import { once } from "../shared/channel";
import { h, setText } from "../shared/dom";
import { count, counted, number, percent } from "../shared/format";
import { balance } from "./balance";
import { findings } from "./findings";
import { SEEK_MISTAKES } from "./introduction";
import type { Criticism, Prototype, SelectionHost } from "./protocol";
import { sideTag, subject, symbol } from "./symbols";

const MOST_CLASSES_NAMED = 12;

/** The picks, and below them the galleries that share one place. */
export function galleries(host: SelectionHost, markAllInView: () => void): HTMLElement {
  const exclude = smallButton("Exclude all", () => host.python.send("exclude_marked", {}, once));
  exclude.title = "Never pick these rows. They stay part of the data.";
  const marked = markedGallery(host, markAllInView, exclude);
  const balanced = host.read("_balance") ? [balance(host)] : [];
  const { aimed } = host.read("_heading");
  // With a target the balance is what justifies the picks, and the pool's far rows do not matter.
  const leading = aimed ? balanced : [];
  const others: Shelved[] = aimed
    ? [marked, findings(host)]
    : [farthest(host), findings(host), ...balanced, marked];
  return h(
    "div",
    { class: "ck-galleries" },
    ...leading.map(({ element }) => element),
    prototypes(host),
    criticisms(host),
    ...(host.live ? [shelf(host, others)] : others.map(({ element }) => element)),
  );
}

export function cardsOnScreen(host: SelectionHost): Card[] {
  const tiles = [
    host.read("_prototypes").tiles,
    host.read("_criticisms").tiles,
    host.read("_farthest"),
  ];
  return tiles.flat().map(({ card }) => card);
}

interface Shelved {
  title: string;
  element: HTMLElement;
  /** Called each time it is turned to. */
  open?(): void;
}

/** Shows one gallery at a time, and turns to the marked rows when some are marked. */
function shelf(host: SelectionHost, all: Shelved[]): HTMLElement {
  const titles = all.map(({ title }) => title);
  const tabs = new Tabs(titles, "", (title) => {
    for (const each of all) each.element.hidden = each.title !== title;
    all.find((each) => each.title === title)?.open?.();
  });
  const element = h("div", { class: "ck-shelf" }, tabs.element, ...all.map((each) => each.element));
  tabs.show(titles[0] ?? "");
  host.root.addEventListener(SEEK_MISTAKES, () => {
    tabs.show("Findings");
    element.scrollIntoView({ block: "start" });
  });
  host.python.addEventListener("gesture", (event) => {
    if ((event as CustomEvent).detail === "show_rows") tabs.show("Marked rows");
  });
  host.watch(["_marked_rows"], () => {
    const marked = host.read("_marked_rows").total > 0;
    // A gallery that marks rows itself must not be turned away from.
    if (marked && !element.querySelector("section:focus-within")) tabs.show("Marked rows");
  });
  return element;
}

function prototypes(host: SelectionHost): HTMLElement {
  const gallery = new Gallery(host, "Prototypes");
  host.watch(["_prototypes", "_failures"], () => {
    const { paging, tiles, uncovered, brief } = host.read("_prototypes");
    // A saved page keeps the previews, since no click can bring them up there.
    gallery.element.classList.toggle("ck-brief", brief && host.live);
    const shown = numbered(tiles, paging).map(([order, { share, marks, ...rest }]) => {
      const element = gallery.reuse.get([order, rest], () => prototypeTile(host, rest, order));
      const loss = host.read("_failures")?.prototypes[order - 1];
      if (loss !== undefined) setText(element.querySelector(".ck-group-loss"), loss);
      return withMarks(withFigure(element, percent(share)), marks);
    });
    const marked = tiles.some(({ marks }) => marks.length > 0)
      ? ", and what sets those rows apart"
      : "";
    const aside =
      paging.count > 0
        ? `each with the share of ${subject(host)} nearest to it${marked}`
        : "none yet";
    gallery.show(aside, shown, paging, uncoveredNote(uncovered));
  });
  return gallery.element;
}

function prototypeTile(
  host: SelectionHost,
  { card, manual, remark }: Omit<Prototype, "share" | "marks">,
  order: number,
): HTMLElement {
  const loss = host.read("_failures") && h("span", { class: "ck-group-loss" });
  const flag = remark && h("span", { class: "ck-tag ck-flag", title: remark }, "worth a look");
  return tile(host, card, {
    kind: "Prototype",
    head: [symbol("prototype", order), h("b")],
    body: h("span", { class: "ck-group" }, flag, loss, h("span", { class: "ck-marks" })),
    foot: manual && byHand(),
  });
}

/** A group changes from step to step, while its prototype's tile is kept. */
function withMarks(element: HTMLElement, marks: Prototype["marks"]): HTMLElement {
  const list = element.querySelector(".ck-marks");
  marks.forEach(([name, text], index) => {
    const line = list?.children[index] ?? list?.appendChild(markLine());
    setText(line?.firstElementChild, name);
    setText(line, ` ${text}`);
  });
  while (list && list.children.length > marks.length) list.lastChild?.remove();
  return element;
}

function markLine(): HTMLElement {
  return h("span", {}, h("span", { class: "ck-muted" }));
}

function criticisms(host: SelectionHost): HTMLElement {
  const gallery = new Gallery(host, "Criticisms");
  host.watch(["_criticisms"], () => {
    const { paging, tiles } = host.read("_criticisms");
    gallery.element.classList.toggle("ck-brief", host.read("_prototypes").brief && host.live);
    const aside = tiles.every(({ rows }) => rows !== null)
      ? "rare kinds, each with the number of rows that it stands for"
      : "each beside its nearest prototype";
    gallery.show(
      paging.count > 0 ? aside : "none yet",
      numbered(tiles, paging).map(([order, each]) =>
        gallery.reuse.get([order, each], () => criticismTile(host, each, order)),
      ),
      paging,
    );
  });
  return gallery.element;
}

function criticismTile(host: SelectionHost, each: Criticism, order: number): HTMLElement {
  const { card, beside, witness, rows, marks } = each;
  const stale = h("span", { class: "ck-tag", title: "Chosen under other prototypes" }, "stale");
  const figure =
    rows === null
      ? witness !== null && sideTag(witness)
      : h("b", { class: "ck-size" }, counted(rows, "row"));
  const dressing = {
    kind: "Criticism",
    head: [symbol("criticism", order), figure, each.stale && stale],
    foot: each.manual && byHand(),
  };
  if (marks.length > 0) {
    const body = h("span", { class: "ck-group" }, h("span", { class: "ck-marks" }));
    return withMarks(tile(host, card, { ...dressing, body }), marks);
  }
  if (!beside) return tile(host, card, dressing);
  const { prototype, number, contrast } = beside;
  const label = prototype.label && h("span", { class: "ck-muted" }, ` · ${prototype.label}`);
  return pairTile(host, card, dressing, {
    card: prototype,
    name: `prototype ${number}`,
    caption: [symbol("prototype"), `${isSmall(card) ? "" : "prototype "}${number}`, label],
    contrast,
  });
}

function farthest(host: SelectionHost): Gallery {
  const gallery = new Gallery(host, "Farthest rows");
  gallery.element.classList.add("ck-one-row");
  host.watch(["_farthest"], () => {
    const rows = host.read("_farthest");
    gallery.show(
      rows.length > 0 ? "each with its distance to the nearest prototype" : "none yet",
      rows.map(({ card, distance }) => {
        const build = () => tile(host, card, { kind: "Far row", head: [h("b")] });
        return withFigure(gallery.reuse.get(card, build), number(distance));
      }),
    );
  });
  return gallery;
}

function numbered<Tile>(tiles: Tile[], { page, size }: Paging): [number, Tile][] {
  return tiles.map((each, index) => [page * size + index + 1, each]);
}

function byHand(): HTMLElement {
  return h("span", { title: "Picked by hand", role: "img", "aria-label": "by hand" }, "✎");
}

function uncoveredNote(classes: string[]): Part {
  if (classes.length === 0) return null;
  const rest = classes.length - MOST_CLASSES_NAMED;
  const names =
    classes.slice(0, MOST_CLASSES_NAMED).join(", ") + (rest > 0 ? ` and ${count(rest)} more` : "");
  return h("span", { class: "ck-uncovered" }, `No prototype for: ${names}`);
}
