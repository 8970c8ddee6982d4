import type { Point, Scene } from "../protocol";

const MARGIN_PX = 24;
const MOST_ZOOM = 1e5;

/** The mapping between the scene's unit square and CSS pixels, and each row's place on screen. */
export class Viewport {
  width = 0;
  height = 0;
  zoom = 1;
  private centre: Point = [0.5, 0.5];
  private span: Point = [1, 1];
  private scene?: Scene;

  setScene(scene: Scene): void {
    this.scene = scene;
    const extent = (values: Float32Array) =>
      2 * values.reduce((most, value) => Math.max(most, value - 0.5 || 0), 1e-3);
    this.span = [extent(scene.x), extent(scene.y)];
    this.reset();
  }

  reset(): void {
    this.zoom = 1;
    this.centre = [0.5, 0.5];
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
