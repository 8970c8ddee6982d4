import assert from "node:assert/strict";
import { test } from "node:test";
import { Channel } from "../src/shared/channel";
import { unpack } from "../src/shared/packet";
import { savedModel } from "../src/shared/saved";
import { State } from "../src/shared/state";
import { fakeModel } from "./model";

const packet = (value, ...buffers) => ({ text: JSON.stringify(value), buffers });

function follow(t, values) {
  const model = fakeModel({ _revision: 1, _since: 0, ...values });
  const resend = t.mock.fn();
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
  model.update({ _cards: { ...cards }, _revision: 2, _since: 1 });
  assert.deepEqual(before, { row: 3 });
  assert.equal(state.read("_cards")[0], before);
});

test("after a missed change the state is asked for, and is not whole until it comes", (t) => {
  const { model, resend, state } = follow(t);
  const after = (_revision, _since) => {
    model.update({ _revision, _since });
    return [state.whole, resend.mock.callCount()];
  };
  assert.deepEqual(after(2, 1), [true, 0]);
  assert.deepEqual(after(4, 3), [false, 1]);
  assert.deepEqual(after(5, 4), [false, 2]);
  assert.deepEqual(after(6, 0), [true, 2]);
});

test("a message that covers a missed one leaves no gap", (t) => {
  const { model, resend, state } = follow(t);
  model.update({ _revision: 3, _since: 1 });
  assert.deepEqual([state.whole, resend.mock.callCount()], [true, 0]);
});

test("a request for the state that Stop drops, or that fails, is made again", (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const model = fakeModel({ _revision: 1, _since: 0 });
  const status = new Proxy({}, { get: () => () => {} });
  const { signal } = new AbortController();
  const channel = new Channel(model, status, new EventTarget(), signal);
  const state = new State(model, () => channel.resend(), signal);
  channel.addEventListener("reply", ({ detail }) => state.expect(detail));
  const reply = (outcome) => {
    const { id } = model.sent.at(-1);
    model.emit("msg:custom", { id, kind: "reply", warnings: [], ...outcome }, []);
  };
  channel.send("play", { step: 1 });
  model.update({ _revision: 3, _since: 2 });
  model.update({ _revision: 4, _since: 3 });
  reply({ revision: 4, error: "Stopped.", stopped: true });
  reply({ revision: 4, error: "Stopped.", stopped: true });
  reply({ revision: 5 }); // and the state that it sent was lost
  model.update({ _revision: 6, _since: 0 });
  reply({ revision: 6 });
  assert.deepEqual(
    model.sent.map(({ type }) => type),
    ["play", "resend", "resend", "resend"],
  );
  assert.equal(state.whole, true);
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
