import assert from "node:assert/strict";
import { test } from "node:test";
import { counted, number, percent, signed } from "../src/shared/format";
import { keepFromHost, shortcut } from "../src/shared/keys";

test("a number has three significant digits at every size", () => {
  const written = [0, 0.000123456, 0.0123456, -1.5, 99.96, 999.6, 123456, 1234567].map(number);
  const expected = ["0", "1.23e−4", "0.0123", "−1.50", "100", "1,000", "123,000", "1.23e6"];
  assert.deepEqual(written, expected);
});

test("what is no number is a dash", () => {
  assert.deepEqual([null, Number.NaN, -Infinity].map(signed), ["–", "–", "–"]);
});

test("signs, plurals and small shares", () => {
  assert.deepEqual([2, 0, -2].map(signed), ["+2.00", "0", "−2.00"]);
  assert.deepEqual([counted(1, "row"), counted(1200, "row")], ["1 row", "1,200 rows"]);
  assert.deepEqual([0, 0.0002, 0.125].map(percent), ["0.0%", "<0.1%", "12.5%"]);
});

test("a shortcut has one name on every keyboard", () => {
  assert.equal(shortcut({ key: "Z", metaKey: true, shiftKey: true }), "Ctrl+Shift+z");
  assert.equal(shortcut({ key: "+", shiftKey: true }), "+");
  assert.equal(shortcut({ key: "]", ctrlKey: true, altKey: true }), "]"); // AltGr on Windows
});

test("only Save and Run reach the notebook", (t) => {
  const reaches = (keys) => {
    const stopPropagation = t.mock.fn();
    keepFromHost({ ...keys, stopPropagation });
    return stopPropagation.mock.callCount() === 0;
  };
  assert.ok(reaches({ key: "s", ctrlKey: true }) && reaches({ key: "Enter", shiftKey: true }));
  assert.ok(![{ key: "d" }, { key: "Enter" }, { key: "z", ctrlKey: true }].some(reaches));
});
