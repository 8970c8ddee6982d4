import { h } from "../../shared/dom";
import type { Palette } from "../../shared/theme";
import type { Places, Rings } from "../protocol";
import type { Viewport } from "./viewport";

/** A second set of rows, as rings over the dots. They are drawn, and cannot be chosen. */
export function paintRings(
  canvas: HTMLCanvasElement,
  view: Viewport,
  palette: Palette,
  { x: xs, y: ys }: Places,
  { flagged, lit }: Rings,
  { faded, quiet }: { faded: boolean; quiet: boolean },
): void {
  const context = canvas.getContext("2d");
  if (!context) return;
  const radius = Math.min(Math.max((16 * view.zoom ** 0.3) / xs.length ** 0.25, 2.2), 5.5);
  context.save();
  context.scale(canvas.width / view.width, canvas.height / view.height);
  for (const onTop of [false, true]) {
    xs.forEach((x, ring) => {
      if (Boolean(lit?.[ring]) !== onTop) return;
      const usual = quiet && !onTop ? palette.ink : palette.accent;
      context.strokeStyle = flagged[ring] ? palette.danger : usual;
      context.globalAlpha = onTop ? 1 : faded ? 0.12 : quiet && !flagged[ring] ? 0.4 : 0.7;
      context.lineWidth = onTop ? 1.5 : 1;
      context.beginPath();
      context.arc(...view.toScreen([x, ys[ring] as number]), radius, 0, 2 * Math.PI);
      context.stroke();
    });
  }
  context.restore();
}

export function ringKey({ name, flagged, flag }: Rings, quiet: boolean): HTMLElement[] {
  const swatch = (colour: string, text: string) =>
    h(
      "span",
      { class: "ck-swatch ck-hollow" },
      h("i", { style: `border-color: var(--ck-${colour})` }),
      text,
    );
  return [
    ...(quiet ? [] : [h("span", { class: "ck-swatch" }, h("i", { class: "ck-pool" }), "the pool")]),
    swatch(quiet ? "ink" : "accent", name),
    ...(flagged.includes(1) ? [swatch("danger", flag)] : []),
  ];
}
