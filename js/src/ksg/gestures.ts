import { latest } from "../shared/channel";
import type { View } from "../shared/chart";
import type { EstimateHost, KSGHost } from "./protocol";

/** In pixels: how far a click may miss a point, and how far a press must move to be a drag. */
const REACH = 30;
const DRAG = 4;

interface Mark {
  marktype: string;
  items: { x: number; y: number; datum: { position?: number } }[];
}

/** A click chooses the nearest point that is drawn, or a row from a marginal's bar. */
export function chooseOnClick(host: EstimateHost, view: View): void {
  view.addEventListener("click", (event, item) => {
    const onBar = item?.mark.marktype === "rect" ? item.datum.position : undefined;
    const position = onBar ?? nearestPosition(view, pointer(view, event as MouseEvent));
    if (position !== undefined) host.python.send("choose_point", { position }, latest);
  });
}

/** A drag marks the rows in a range of local MI; a click chooses the row nearest in value. */
export function brushOnDrag(host: EstimateHost, view: View): void {
  const valueAt = (event: MouseEvent): number => {
    const scale = view.scale("x");
    const [left, right] = scale.range();
    return scale.invert(Math.min(right, Math.max(left, pointer(view, event).x)));
  };
  view.container()?.addEventListener("pointerdown", (press) => {
    if (press.button !== 0) return;
    const drag = new AbortController();
    const signal = AbortSignal.any([drag.signal, host.signal]);
    const start = valueAt(press);
    const range = (event: MouseEvent) => {
      const end = valueAt(event);
      return { low: Math.min(start, end), high: Math.max(start, end) };
    };
    const follow = (move: PointerEvent) => view.data("brush", [range(move)]).runAsync();
    const finish = (release: PointerEvent) => {
      drag.abort();
      if (Math.abs(release.clientX - press.clientX) >= DRAG) {
        host.python.send("mark_between", range(release), latest);
      } else {
        view.data("brush", []).runAsync();
        host.python.send("choose_by_value", { local_mi: start }, latest);
      }
    };
    window.addEventListener("pointermove", follow, { signal });
    window.addEventListener("pointerup", finish, { signal });
    window.addEventListener("pointercancel", () => drag.abort(), { signal });
  });
}

/** A click on the curve takes the k that is nearest to it. */
export function setKOnClick(host: KSGHost, view: View): void {
  view.addEventListener("click", (event) => {
    const place = view.scale("x").invert(pointer(view, event as MouseEvent).x);
    const ks: number[] = view.signal("curve_x").labels.map(Number);
    const miss = (k: number) => Math.abs(Math.log(k) - place);
    host.python.send("set_k", { k: ks.reduce((a, b) => (miss(b) < miss(a) ? b : a)) }, latest);
  });
}

/** From the top left corner of the plot. */
function pointer(view: View, event: MouseEvent): { x: number; y: number } {
  const corner = view.container()?.getBoundingClientRect() ?? { left: 0, top: 0 };
  const { left = 0, top = 0 } = view.padding() as { left?: number; top?: number };
  return { x: event.clientX - corner.left - left, y: event.clientY - corner.top - top };
}

function nearestPosition(view: View, at: { x: number; y: number }): number | undefined {
  const scene = view.scenegraph() as unknown as { root: { items: { items: Mark[] }[] } };
  const marks = scene.root.items.flatMap((group) => group.items);
  let best = { miss: REACH, position: undefined as number | undefined };
  for (const { items } of marks.filter((mark) => mark.marktype === "symbol")) {
    for (const { x, y, datum } of items) {
      const miss = Math.hypot(x - at.x, y - at.y);
      if (miss <= best.miss) best = { miss, position: datum.position };
    }
  }
  return best.position;
}
