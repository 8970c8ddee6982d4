import type { Scene } from "../protocol";
import { OUTLINE, UNLIT } from "./colours";
import type { Viewport } from "./viewport";

export interface Dots {
  scene: Scene;
  codes: Uint8Array;
  table: Uint8ClampedArray;
  /** If present, the rows with a 0 are faded and lie under the others. */
  lit: Uint8Array | null;
}

/** The lit or the unlit rows, in one colour or else each in its own. */
interface Pass {
  lit: 0 | 1;
  radius: number;
  colour?: number;
}

type Draw = (x: number, y: number, colour: number) => void;

interface Brush {
  sized(radius: number): Draw;
  finish?(): void;
}

const MOST_CIRCLES = 5000;
const FEW = 300;
const SWEEPS = 61;
/** Rows drawn in a run, which share a line of the processor's cache. */
const RUN = 8;

export function paintDots(canvas: HTMLCanvasElement, view: Viewport, dots: Dots): void {
  const ratio = Math.min(devicePixelRatio, 2);
  const [width, height] = [Math.round(view.width * ratio), Math.round(view.height * ratio)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  if (!context || width === 0 || height === 0) return;
  const rows = dots.codes.length;
  const radius = ratio * dotRadius(rows, view.zoom);
  // Lit rows are sized by their own number, so that a few among very many can be seen. They are
  // outlined, since the palest of them are as grey as the unlit ones.
  const count = dots.lit ? countLit(dots.lit) : rows;
  const litRadius = ratio * dotRadius(count, view.zoom);
  const outline = rows <= MOST_CIRCLES ? 0.75 : count <= FEW ? 2 : 1;
  const passes: Pass[] = dots.lit
    ? [
        { lit: 0, radius, colour: UNLIT },
        { lit: 1, radius: litRadius + ratio * outline, colour: OUTLINE },
        { lit: 1, radius: litRadius },
      ]
    : [{ lit: 1, radius }];
  const brush = rows <= MOST_CIRCLES ? circles(context, dots.table) : pixels(context, dots.table);
  for (const pass of passes) eachDot(view, ratio, dots, pass, brush.sized(pass.radius));
  brush.finish?.();
}

/** In CSS pixels: smaller where there are more. */
function dotRadius(count: number, zoom: number): number {
  return Math.min(Math.max((19 * zoom ** 0.4) / count ** 0.27, 0.5), 4);
}

export function countLit(lit: Uint8Array): number {
  let count = 0;
  for (let row = 0; row < lit.length; row++) count += lit[row] as number;
  return count;
}

function circles(context: CanvasRenderingContext2D, table: Uint8ClampedArray): Brush {
  context.clearRect(0, 0, context.canvas.width, context.canvas.height);
  const styles: string[] = [];
  const sized =
    (radius: number): Draw =>
    (x, y, colour) => {
      styles[colour] ??= `rgb(${table.subarray(4 * colour, 4 * colour + 3).join()})`;
      context.fillStyle = styles[colour];
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
    };
  return { sized };
}

/** Writes straight into the image, which paints a million rows without a GPU. */
function pixels(context: CanvasRenderingContext2D, table: Uint8ClampedArray): Brush {
  const { width, height } = context.canvas;
  const image = context.createImageData(width, height);
  const [target, colours] = [new Uint32Array(image.data.buffer), new Uint32Array(table.buffer)];
  const sized = (radius: number): Draw => {
    const reach = Math.floor(radius);
    const stamp: number[] = [];
    for (let dy = -reach; dy <= reach; dy++) {
      for (let dx = -reach; dx <= reach; dx++) {
        if (Math.hypot(dx, dy) <= radius) stamp.push(dy * width + dx);
      }
    }
    return (x, y, colour) => {
      if (!(x >= reach && x < width - reach && y >= reach && y < height - reach)) return;
      const centre = (y | 0) * width + (x | 0);
      const value = colours[colour] as number;
      for (let at = 0; at < stamp.length; at++) target[centre + (stamp[at] as number)] = value;
    };
  };
  return { sized, finish: () => context.putImageData(image, 0, 0) };
}

function eachDot(
  view: Viewport,
  ratio: number,
  { scene: { x: xs, y: ys }, codes, lit }: Dots,
  pass: Pass,
  draw: Draw,
): void {
  const [scaleX, scaleY] = view.scale;
  const [left, top] = view.origin;
  // In several sweeps, or the last rows of sorted data would cover all others.
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (let start = sweep * RUN; start < codes.length; start += SWEEPS * RUN) {
      const end = Math.min(start + RUN, codes.length);
      for (let row = start; row < end; row++) {
        if (lit && lit[row] !== pass.lit) continue;
        const x = ratio * (left + scaleX * (xs[row] as number));
        const y = ratio * (top + scaleY * (ys[row] as number));
        draw(x, y, pass.colour ?? (codes[row] as number));
      }
    }
  }
}
