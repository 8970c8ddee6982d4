import { svg } from "../../shared/dom";
import { badge, outline } from "../glyphs";
import type { Marks, Shape } from "../protocol";
import type { Reuse } from "../reuse";
import type { Point, Viewport } from "./viewport";

/** The map's area for each numbered badge. More of them would hide it. */
const ROOM_PX2 = 8000;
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

export interface Pin {
  row: number;
  shape: Shape;
  /** Absent where there is no room for one. */
  number?: number;
  place: Point;
}

/**
 * The marks in view. Until the view is moved, those beyond it stand at its edge.
 *
 * The first few of each shape are numbered, as are the latest and the chosen
 * one, so zooming in numbers others. Earlier ones keep their places, and later ones step aside.
 */
export function pinsInView(view: Viewport, { badges, halo, chosen }: Marks): Pin[] {
  const kinds = badges.map(({ shape, rows }) =>
    Array.from(rows, (row, index) => ({
      row,
      shape,
      number: index + 1,
      place: view.atHome || row === chosen ? view.clamp(view.placeOf(row)) : view.placeOf(row),
    })).filter(({ place }) => view.holds(place)),
  );
  const room = (view.width * view.height) / ROOM_PX2;
  const most = kinds.flat().length <= room ? room : room / 3;
  const numbered: Pin[] = [];
  const plain: Pin[] = [];
  for (const [rank, pin] of kinds.flatMap((pins) => [...pins.entries()])) {
    if (pin.shape === "cross" || (rank >= most && pin.row !== halo && pin.row !== chosen)) {
      plain.push({ ...pin, number: undefined });
      continue;
    }
    const spots = SPOTS.map(([dx, dy]): Point => [pin.place[0] + dx, pin.place[1] + dy]);
    const free = spots.find((spot) => view.holds(spot) && !pinAt(numbered, spot, BADGE_PX));
    numbered.push({ ...pin, place: free ?? pin.place });
  }
  return [...numbered, ...plain];
}

export function pinAt(pins: Pin[], [x, y]: Point, reach: number): Pin | undefined {
  return pins.find(
    ({ place, number }) => Math.hypot(place[0] - x, place[1] - y) < (number ? reach : reach / 2),
  );
}

/** What lies over the dots: the pins, the halo, and the chosen sample's ring. */
export function markers(
  reuse: Reuse<SVGElement>,
  view: Viewport,
  { badges, halo, chosen }: Marks,
  pins: Pin[],
): SVGElement[] {
  const numbered = pins.filter((pin) => pin.number);
  const at = (row: number | null, element: SVGElement) => {
    if (row === null) return [];
    const place = numbered.find((pin) => pin.row === row)?.place ?? view.clamp(view.placeOf(row));
    if (!view.holds(place)) return [];
    element.setAttribute("transform", `translate(${place})`);
    element.setAttribute("data-row", String(row));
    return [element];
  };
  const small = badges.map(({ shape }) => {
    const own = pins.filter((pin) => pin.shape === shape && !pin.number);
    const d = own
      .map(({ place }) => `M${place}${outline(shape, shape === "cross" ? 4 : 3)}`)
      .join("");
    return svg("g", { class: `ck-shape ck-${shape}` }, svg("path", { d }));
  });
  const leaders = numbered.map(({ row, place }) => `M${view.placeOf(row)}L${place}`);
  if (chosen !== null && view.holds(view.clamp(view.placeOf(chosen)))) {
    leaders.push(`M${view.placeOf(chosen)}L${view.clamp(view.placeOf(chosen))}`);
  }
  return [
    ...at(
      numbered.some((pin) => pin.row === halo) ? halo : null,
      svg("circle", { class: "ck-halo", r: 17 }),
    ),
    ...small,
    svg("path", { class: "ck-leader", d: leaders.join("") }),
    ...numbered.flatMap(({ row, shape, number }) =>
      at(
        row,
        reuse.get([shape, number], () => badge(shape, 9, number)),
      ),
    ),
    ...at(chosen, svg("circle", { class: "ck-ring", r: 13 })),
  ];
}
