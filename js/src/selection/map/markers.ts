import { svg } from "../../shared/dom";
import { badge, shape } from "../glyphs";
import type { Action, Frame, Point, Scene } from "../protocol";
import type { Reuse } from "../reuse";
import type { Viewport } from "./viewport";

const MOST_NUMBERED = 120;
const BADGE_PX = 19;
/** Where a badge may stand: on its row, or else beside it. */
const SPOTS: Point[] = [
  [0, 0],
  ...[-1, -3, 1, 3, 0, 4, -2, 2].map(
    (eighths): Point => [
      24 * Math.cos((eighths * Math.PI) / 4),
      24 * Math.sin((eighths * Math.PI) / 4),
    ],
  ),
];

/** The numbered badges' places by row. Earlier picks keep theirs, and later ones step aside. */
export function badgePlaces(view: Viewport, { rows }: Frame): Map<number, Point> {
  const places = new Map<number, Point>();
  const numbered = [rows.prototypes, rows.criticisms].flatMap((each) => [
    ...each.subarray(0, MOST_NUMBERED),
  ]);
  for (const row of numbered) {
    const [x, y] = view.placeOf(row);
    const free = SPOTS.map(([dx, dy]): Point => [x + dx, y + dy]).find(
      (spot) => badgeAt(places, spot, BADGE_PX) === undefined,
    );
    places.set(row, free ?? [x, y]);
  }
  return places;
}

export function badgeAt(
  places: Map<number, Point>,
  [x, y]: Point,
  reach: number,
): number | undefined {
  for (const [row, place] of places) {
    if (Math.hypot(place[0] - x, place[1] - y) < reach) return row;
  }
  return undefined;
}

/** What lies over the dots: the picks, the latest step's halo, and the chosen sample's ring. */
export function markers(
  reuse: Reuse<SVGElement>,
  view: Viewport,
  frame: Frame,
  badges: Map<number, Point>,
  chosen: number | undefined,
): SVGElement[] {
  const at = (row: number | undefined, element: SVGElement) => {
    if (row === undefined || !isPlaced(view.placeOf(row))) return [];
    element.setAttribute("transform", `translate(${badges.get(row) ?? view.placeOf(row)})`);
    element.setAttribute("data-row", String(row));
    return [element];
  };
  const picks = (action: Action, rows: Int32Array) => {
    const rest = [...rows.subarray(MOST_NUMBERED)].map((row) => view.placeOf(row)).filter(isPlaced);
    const d = rest.map((place) => `M${place}${shape(action, 3)}`).join("");
    return [
      svg("g", { class: `ck-shape ck-${action}` }, svg("path", { d })),
      ...[...rows.subarray(0, MOST_NUMBERED)].flatMap((row, index) =>
        at(
          row,
          reuse.get([action, index], () => badge(action, 9, index + 1)),
        ),
      ),
    ];
  };
  const leaders = [...badges]
    .filter(([, place]) => isPlaced(place))
    .map(([row, place]) => `M${view.placeOf(row)}L${place}`);
  const latest = frame.why.kind === "pick" ? frame.why.card.row : undefined;
  return [
    ...at(latest, svg("circle", { class: "ck-halo", r: 17 })),
    svg("path", { class: "ck-leader", d: leaders.join("") }),
    ...[...frame.rows.excluded].flatMap((row) => at(row, badge("exclude", 4))),
    ...picks("prototype", frame.rows.prototypes),
    ...picks("criticism", frame.rows.criticisms),
    ...at(chosen, svg("circle", { class: "ck-ring", r: 13 })),
  ];
}

function isPlaced([x]: Point): boolean {
  return !Number.isNaN(x);
}

/** For a map of two columns: their names, and their extremes where those fall. */
export function axes(view: Viewport, { axes }: Scene): SVGElement[] {
  const [across, up] = axes ?? [];
  if (!across || !up) return [];
  const [[left, bottom], [right, top]] = [view.toScreen([0, 0]), view.toScreen([1, 1])];
  const text = (words: string, anchor: string, x: number, y: number, turn = 0) =>
    svg(
      "text",
      {
        class: "ck-axis",
        "text-anchor": anchor,
        transform: `translate(${x} ${y}) rotate(${turn})`,
      },
      words,
    );
  const base = view.height - 6;
  return [
    text(across[1], "start", left, base),
    text(across[0], "middle", view.width / 2, base),
    text(across[2], "end", right, base),
    text(up[1], "start", 14, bottom, -90),
    text(up[0], "middle", 14, view.height / 2, -90),
    text(up[2], "end", 14, top, -90),
  ];
}
