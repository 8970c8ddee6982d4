import type { Scene } from "../protocol";
import type { Viewport } from "./viewport";

export interface Dots {
  scene: Scene;
  codes: Uint8Array;
  table: Uint8ClampedArray;
  /** If present, the rows with a 0 are faded and lie under the others. */
  lit: Uint8Array | null;
}

const MOST_CIRCLES = 5000;

export function paintDots(canvas: HTMLCanvasElement, view: Viewport, dots: Dots): void {
  const ratio = Math.min(devicePixelRatio, 2);
  canvas.width = Math.round(view.width * ratio);
  canvas.height = Math.round(view.height * ratio);
  const context = canvas.getContext("2d");
  if (!context || canvas.width === 0 || canvas.height === 0) return;
  const rows = dots.codes.length;
  const radius = ratio * Math.min(Math.max((19 * view.zoom ** 0.4) / rows ** 0.27, 0.5), 4);
  if (rows <= MOST_CIRCLES) circles(context, view, ratio, radius, dots);
  else pixels(context, view, ratio, radius, dots);
}

function circles(
  context: CanvasRenderingContext2D,
  view: Viewport,
  ratio: number,
  radius: number,
  dots: Dots,
) {
  const styles: string[] = [];
  eachDot(view, ratio, dots, (x, y, colour) => {
    styles[colour] ??= `rgb(${dots.table.subarray(4 * colour, 4 * colour + 3).join()})`;
    context.fillStyle = styles[colour];
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
  });
}

/** Writes straight into the image, which paints a million rows without a GPU. */
function pixels(
  context: CanvasRenderingContext2D,
  view: Viewport,
  ratio: number,
  radius: number,
  dots: Dots,
) {
  const { width, height } = context.canvas;
  const image = context.createImageData(width, height);
  const [target, colours] = [
    new Uint32Array(image.data.buffer),
    new Uint32Array(dots.table.buffer),
  ];
  const reach = Math.floor(radius);
  const stamp: number[] = [];
  for (let dy = -reach; dy <= reach; dy++) {
    for (let dx = -reach; dx <= reach; dx++) {
      if (Math.hypot(dx, dy) <= radius) stamp.push(dy * width + dx);
    }
  }
  eachDot(view, ratio, dots, (x, y, colour) => {
    if (!(x >= reach && x < width - reach && y >= reach && y < height - reach)) return;
    const centre = (y | 0) * width + (x | 0);
    const value = colours[colour] as number;
    for (let at = 0; at < stamp.length; at++) target[centre + (stamp[at] as number)] = value;
  });
  context.putImageData(image, 0, 0);
}

function eachDot(
  view: Viewport,
  ratio: number,
  { scene: { x: xs, y: ys }, codes, lit }: Dots,
  draw: (x: number, y: number, colour: number) => void,
): void {
  const [scaleX, scaleY] = view.scale;
  const [left, top] = view.origin;
  for (const bright of lit ? [0, 1] : [1]) {
    for (let row = 0; row < codes.length; row++) {
      if (lit && lit[row] !== bright) continue;
      const x = ratio * (left + scaleX * (xs[row] as number));
      const y = ratio * (top + scaleY * (ys[row] as number));
      draw(x, y, (codes[row] as number) + (bright ? 0 : 256));
    }
  }
}
