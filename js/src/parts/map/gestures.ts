import type { Point, Viewport } from "./viewport";

export interface Listener {
  /** The viewport has changed. */
  moved(): void;
  hover(at: Point | undefined): void;
  click(at: Point): void;
  /** Whether a drag draws a lasso, and does not pan. */
  lassoes(event: PointerEvent): boolean;
  lasso(path: Point[], finished: boolean): void;
}

const DRAG_PX = 4;
const KEY_PAN_PX = 40;
export const ZOOM_STEP = 1.6;

export function listenForGestures(surface: HTMLElement, view: Viewport, listener: Listener): void {
  let drag: { path: Point[]; lasso: boolean } | undefined;
  const placeOf = (event: MouseEvent): Point => {
    const { left, top } = surface.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };

  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    surface.setPointerCapture(event.pointerId);
    drag = { path: [placeOf(event)], lasso: listener.lassoes(event) };
  });
  surface.addEventListener("mousedown", (event) => {
    // JupyterLab would read Shift as extending the selection of cells.
    event.preventDefault();
    event.stopPropagation();
    surface.focus({ preventScroll: true });
  });
  surface.addEventListener("pointermove", (event) => {
    const here = placeOf(event);
    const last = drag?.path.at(-1);
    if (!drag || !last) return listener.hover(here);
    const [dx, dy] = [here[0] - last[0], here[1] - last[1]];
    if (Math.hypot(dx, dy) < DRAG_PX && (drag.lasso || drag.path.length === 1)) return;
    drag.path.push(here);
    listener.hover(undefined);
    if (drag.lasso) return listener.lasso(drag.path, false);
    view.pan(dx, dy);
    listener.moved();
  });
  surface.addEventListener("pointerup", (event) => {
    if (drag?.path.length === 1) listener.click(placeOf(event));
    else if (drag?.lasso) listener.lasso(drag.path, true);
  });
  surface.addEventListener("lostpointercapture", () => {
    drag = undefined;
    listener.lasso([], false);
  });
  surface.addEventListener("pointerleave", () => listener.hover(undefined));

  surface.addEventListener("wheel", (event) => {
    // Until the map is clicked, the wheel scrolls the notebook. A pinch arrives with Ctrl.
    if (!event.ctrlKey && !event.metaKey && !surface.matches(":focus")) return;
    event.preventDefault();
    view.zoomBy(2 ** (-event.deltaY / 300), placeOf(event));
    listener.hover(undefined);
    listener.moved();
  });

  const keys: Record<string, () => void> = {
    "+": () => view.zoomBy(ZOOM_STEP),
    "=": () => view.zoomBy(ZOOM_STEP),
    "-": () => view.zoomBy(1 / ZOOM_STEP),
    "0": () => view.reset(),
    ArrowLeft: () => view.pan(KEY_PAN_PX, 0),
    ArrowRight: () => view.pan(-KEY_PAN_PX, 0),
    ArrowUp: () => view.pan(0, KEY_PAN_PX),
    ArrowDown: () => view.pan(0, -KEY_PAN_PX),
  };
  surface.addEventListener("keydown", (event) => {
    const action = keys[event.key];
    const stepping = event.key.startsWith("Arrow") && !event.shiftKey;
    if (!action || stepping || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
    listener.moved();
  });
}
