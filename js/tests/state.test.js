import assert from "node:assert/strict";
import { test } from "node:test";
import { unpack } from "../src/shared/packet";
import { savedModel } from "../src/shared/saved";
import { State } from "../src/shared/state";
import { fakeModel } from "./model";

const packet = (value, ...buffers) => ({ text: JSON.stringify(value), buffers });

function follow(t, values) {
  const model = fakeModel({ _revision: 1, _resent: 0, ...values });
  const resend = t.mock.fn(() => new Promise(() => {}));
  return { model, resend, state: new State(model, resend, new AbortController().signal) };
}

test("an array is read from any offset of its message", () => {
  const message = new Uint8Array([9, ...new Uint8Array(new Float32Array([0.5, -2]).buffer)]);
  const sent = packet([{ x: { $array: "float32", buffer: 0 } }, null], message.subarray(1));
  assert.deepEqual(unpack(sent), [{ x: new Float32Array([0.5, -2]) }, null]);
});

test("a value that travels once is the same object in every packet", (t) => {
  const cards = packet([{ $once: "_once_a" }]);
  const { model, state } = follow(t, { _cards: cards, _once_a: packet({ row: 3 }) });
  const [before] = state.read("_cards");
  model.update({ _cards: { ...cards }, _revision: 2 });
  assert.deepEqual(before, { row: 3 });
  assert.equal(state.read("_cards")[0], before);
});

test("after a missed change the state is asked for once, and is not whole until it comes", (t) => {
  const { model, resend, state } = follow(t);
  const wholeAfter = (changes) => {
    model.update(changes);
    return state.whole;
  };
  const revisions = [2, 4, 5].map((_revision) => ({ _revision }));
  const whole = [...revisions, { _revision: 6, _resent: 6 }].map(wholeAfter);
  assert.deepEqual(whole, [true, false, false, true]);
  assert.equal(resend.mock.callCount(), 1);
});

test("a reply from a later revision shows that a change was lost", (t) => {
  const { resend, state } = follow(t);
  state.expect(1);
  assert.equal(resend.mock.callCount(), 0);
  state.expect(2);
  assert.equal(resend.mock.callCount(), 1);
});

test("a replay passes over the steps that were left out, in the direction of travel", () => {
  const kept = [0, 3, 6];
  const recording = {
    constants: {},
    shelf: Object.fromEntries(kept.map((step) => [`at${step}`, packet(step)])),
    screens: Object.fromEntries(kept.map((step) => [step, { _step: `at${step}` }])),
    shown: 3,
  };
  const model = savedModel(new TextEncoder().encode(`${JSON.stringify(recording)}\0`));
  const seen = [];
  model.on("change:_step", () => seen.push(unpack(model.get("_step"))));
  for (const step of [4, 9, 5, 2]) model.replay.goto(step);
  assert.deepEqual(seen, [6, 3, 0]);
});
