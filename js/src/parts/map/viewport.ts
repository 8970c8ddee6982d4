import type { Scene } from "../protocol";

export type Point = [x: number, y: number];

const MARGIN_PX = 24;
const MOST_ZOOM = 1e5;
const MOST_SORTED = 20_000;
/** The share of rows at each end that may be left out of the first view. */
const TAIL = 0.005;

type Range = [low: number, high: number];

/** The mapping between the scene's unit square and CSS pixels, and each row's place on screen. */
export class Viewport {
  width = 0;
  height = 0;
  zoom = 1;
  /** Whether the view is as `reset` left it. */
  atHome = true;
  private home: [Range, Range] = [
    [0, 1],
    [0, 1],
  ];
  private centre: Point = [0.5, 0.5];
  private span: Point = [1, 1];
  scene?: Scene;

  setScene(scene: Scene): void {
    this.scene = scene;
    // The axes of two columns are labelled at their extremes, which must then be in view.
    const range = scene.axes ? whole : bulk;
    const along = (axis: "x" | "y"): Range => {
      const ends = [scene, scene.others].flatMap((set) => (set ? range(set[axis]) : []));
      return [Math.min(...ends), Math.max(...ends)];
    };
    this.home = [along("x"), along("y")];
    this.reset();
  }

  /** An earlier scene, moved so that its rows keep the pixels that they had in an earlier view. */
  carry(earlier: Scene, origin: Point, scale: Point): Scene {
    const along = (values: Float32Array, axis: 0 | 1) => {
      const [shift, size] = [origin[axis] - this.origin[axis], this.scale[axis]];
      return values.map((value) => (shift + scale[axis] * value) / size);
    };
    return { ...earlier, x: along(earlier.x, 0), y: along(earlier.y, 1) };
  }

  /** Frames all but the far outliers, which would leave the rest in a corner. */
  reset(): void {
    this.frame(this.home);
    this.atHome = true;
  }

  showAll(): void {
    if (this.scene) this.frame([whole(this.scene.x), whole(this.scene.y)]);
    this.atHome = false;
  }

  private frame([[left, right], [bottom, top]]: [Range, Range]): void {
    this.zoom = 1;
    this.centre = [(left + right) / 2, (bottom + top) / 2];
    this.span = [right - left, top - bottom];
  }

  /** The place itself if it is in view, or else the nearest that is well inside. */
  clamp([x, y]: Point): Point {
    const within = (value: number, size: number) =>
      Math.min(Math.max(value, MARGIN_PX), size - MARGIN_PX);
    return this.holds([x, y]) ? [x, y] : [within(x, this.width), within(y, this.height)];
  }

  /** Among all rows, or those with a 1. */
  countOutside(among?: Uint8Array): number {
    const [[left, top], [right, bottom]] = [
      this.toScene([0, 0]),
      this.toScene([this.width, this.height]),
    ];
    const { x: xs = [], y: ys = [] } = this.scene ?? {};
    let count = 0;
    for (let row = 0; row < xs.length; row++) {
      const x = xs[row] as number;
      const y = ys[row] as number;
      if (x < left || x > right || y < bottom || y > top) count += among?.[row] ?? 1;
    }
    return count;
  }

  /** Pixels per unit. Two of the user's columns fill the frame; a projection keeps its shape. */
  get scale(): Point {
    const x = (this.zoom * (this.width - 2 * MARGIN_PX)) / this.span[0];
    const y = (this.zoom * (this.height - 2 * MARGIN_PX)) / this.span[1];
    return this.scene?.axes ? [x, -y] : [Math.min(x, y), -Math.min(x, y)];
  }

  /** Where the scene's origin falls on screen. */
  get origin(): Point {
    const [x, y] = this.scale;
    return [this.width / 2 - x * this.centre[0], this.height / 2 - y * this.centre[1]];
  }

  toScreen([x, y]: Point): Point {
    const { scale, origin } = this;
    return [origin[0] + scale[0] * x, origin[1] + scale[1] * y];
  }

  toScene([x, y]: Point): Point {
    const { scale, origin } = this;
    return [(x - origin[0]) / scale[0], (y - origin[1]) / scale[1]];
  }

  placeOf(row: number): Point {
    return this.toScreen([this.scene?.x[row] ?? Number.NaN, this.scene?.y[row] ?? Number.NaN]);
  }

  /** False for a row that has no place, too. */
  holds([x, y]: Point): boolean {
    return x >= 0 && x <= this.width && y >= 0 && y <= this.height;
  }

  pan(dx: number, dy: number): void {
    this.atHome = false;
    this.centre = this.toScene([this.width / 2 - dx, this.height / 2 - dy]);
  }

  /** Keeps the point under `anchor` where it is. */
  zoomBy(factor: number, anchor: Point = [this.width / 2, this.height / 2]): void {
    const held = this.toScene(anchor);
    this.zoom = Math.min(Math.max(this.zoom * factor, 0.5), MOST_ZOOM);
    const [x, y] = this.toScreen(held);
    this.pan(anchor[0] - x, anchor[1] - y);
  }

  /** The row closest to a pixel and within reach of it. */
  nearest(pixel: Point, reach: number): number | undefined {
    if (!this.scene) return undefined;
    const { x, y } = this.scene;
    const [atX, atY] = this.toScene(pixel);
    const [scaleX, scaleY] = this.scale;
    let found: number | undefined;
    let least = reach ** 2;
    for (let row = 0; row < x.length; row++) {
      const dx = ((x[row] as number) - atX) * scaleX;
      const dy = ((y[row] as number) - atY) * scaleY;
      if (dx * dx + dy * dy < least) {
        least = dx * dx + dy * dy;
        found = row;
      }
    }
    return found;
  }
}

function whole(values: Float32Array): Range {
  const reach = values.reduce((most, value) => Math.max(most, value - 0.5 || 0), 1e-3);
  return [0.5 - reach, 0.5 + reach];
}

/** The whole range, less an end that only a few rows stretch far beyond the others. */
function bulk(values: Float32Array): Range {
  const stride = Math.ceil(values.length / MOST_SORTED);
  const some = values.filter((value, row) => row % stride === 0 && !Number.isNaN(value)).sort();
  const tail = Math.floor(TAIL * some.length);
  const [[least, most], low = 0, high = 0] = [whole(values), some[tail], some.at(-1 - tail)];
  const span = high - low;
  if (span === 0 || tail === 0) return [least, most];
  return [
    low - least > span / 3 ? low - span / 12 : least,
    most - high > span / 3 ? high + span / 12 : most,
  ];
}
