import assert from "node:assert/strict";
import { test } from "node:test";
import { Viewport } from "../src/parts/map/viewport";

function viewOf(points, axes = null) {
  const view = Object.assign(new Viewport(), { width: 648, height: 348 });
  const [x, y] = [0, 1].map((axis) => Float32Array.from(points, (point) => point[axis]));
  view.setScene({ x, y, axes });
  return view;
}
const DIAGONAL = [0, 0.5, 1].map((at) => [at, at]);
const rounded = (point) => point.map((value) => Math.round(value * 1e6) / 1e6);

test("a projection keeps its shape, two columns fill the frame, and y points up", () => {
  assert.deepEqual(viewOf(DIAGONAL).placeOf(2), [474, 24]);
  assert.deepEqual(viewOf(DIAGONAL, []).placeOf(2), [624, 24]);
});

test("zooming keeps the point under the pointer, and a pan follows it", () => {
  const view = viewOf(DIAGONAL);
  const held = view.toScene([100, 50]);
  view.zoomBy(8, [100, 50]);
  assert.deepEqual(rounded(view.toScreen(held)), [100, 50]);
  view.pan(30, -10);
  assert.deepEqual(rounded(view.toScreen(held)), [130, 40]);
});

test("the nearest row is within reach, and has a place", () => {
  const view = viewOf([[Number.NaN, Number.NaN], ...DIAGONAL]);
  assert.equal(view.nearest([327, 178], 6), 2);
  assert.equal(view.nearest([327, 178], 4), undefined);
});

test("the first view leaves out a far outlier, and counts it", () => {
  const view = viewOf([
    ...Array.from({ length: 400 }, (_, row) => [row / 4000, row / 4000]),
    [1, 1],
  ]);
  assert.equal(view.countOutside(), 1);
  view.showAll();
  assert.equal(view.countOutside(), 0);
});
