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

type Draw = (x: number, y: number, row: number) => void;

/** What is on top at each pixel: a row counted from 1, a fixed colour negated, or else 0. */
interface Layout {
  tops: Int32Array;
  /** All that it depends on. A step mostly changes the colours alone. */
  inputs: unknown[];
}

const layouts = new WeakMap<HTMLCanvasElement, Layout>();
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
  if (rows <= MOST_CIRCLES) {
    context.clearRect(0, 0, width, height);
    for (const pass of passes) eachDot(view, ratio, dots, pass, circles(context, dots, pass));
    return;
  }
  const inputs = [dots.scene, dots.lit, width, height, view.zoom, ...view.origin, ...view.scale];
  let layout = layouts.get(canvas);
  if (!layout?.inputs.every((each, place) => each === inputs[place])) {
    layout = { tops: new Int32Array(width * height), inputs };
    for (const pass of passes) eachDot(view, ratio, dots, pass, stamps(layout, canvas, pass));
    layouts.set(canvas, layout);
  }
  paintPixels(context, layout, dots);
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

function circles(context: CanvasRenderingContext2D, { codes, table }: Dots, pass: Pass): Draw {
  const styles: string[] = [];
  return (x, y, row) => {
    const colour = pass.colour ?? (codes[row] as number);
    styles[colour] ??= `rgb(${table.subarray(4 * colour, 4 * colour + 3).join()})`;
    context.fillStyle = styles[colour];
    context.beginPath();
    context.arc(x, y, pass.radius, 0, 2 * Math.PI);
    context.fill();
  };
}

function stamps({ tops }: Layout, { width, height }: HTMLCanvasElement, pass: Pass): Draw {
  const { radius, colour } = pass;
  const reach = Math.floor(radius);
  const stamp: number[] = [];
  for (let dy = -reach; dy <= reach; dy++) {
    for (let dx = -reach; dx <= reach; dx++) {
      if (Math.hypot(dx, dy) <= radius) stamp.push(dy * width + dx);
    }
  }
  return (x, y, row) => {
    if (!(x >= reach && x < width - reach && y >= reach && y < height - reach)) return;
    const centre = (y | 0) * width + (x | 0);
    const top = colour === undefined ? row + 1 : -colour;
    for (let at = 0; at < stamp.length; at++) tops[centre + (stamp[at] as number)] = top;
  };
}

/** Writes straight into the image, which paints a million rows without a GPU. */
function paintPixels(context: CanvasRenderingContext2D, { tops }: Layout, { codes, table }: Dots) {
  const image = context.createImageData(context.canvas.width, context.canvas.height);
  const [pixels, colours] = [new Uint32Array(image.data.buffer), new Uint32Array(table.buffer)];
  for (let at = 0; at < tops.length; at++) {
    const top = tops[at] as number;
    if (top) pixels[at] = colours[top > 0 ? (codes[top - 1] as number) : -top] as number;
  }
  context.putImageData(image, 0, 0);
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
        draw(x, y, row);
      }
    }
  }
}
