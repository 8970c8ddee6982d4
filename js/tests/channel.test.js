import assert from "node:assert/strict";
import { test } from "node:test";
import { Channel, latest, once } from "../src/shared/channel";
import { fakeModel } from "./model";

function connect(t) {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const model = fakeModel();
  const root = new EventTarget();
  const shown = ["setBusy", "showSilence", "showProgress", "showOutcome", "clearActivity"];
  const status = Object.fromEntries(shown.map((name) => [name, t.mock.fn()]));
  const channel = new Channel(model, status, root, new AbortController().signal);
  const tell = (message) => {
    const { id } = model.sent.at(-1);
    model.emit("msg:custom", { id, revision: 1, kind: "reply", warnings: [], ...message }, []);
  };
  const sent = () => model.sent.map(({ type, args }) => (args ? [type, args] : type));
  return { channel, root, status, tell, sent };
}

test("requests go one at a time, and each gets its own reply", async (t) => {
  const { channel, tell, sent } = connect(t);
  const replies = [channel.send("a", {}), channel.send("b", {})];
  assert.deepEqual(sent(), [["a", {}]]);
  tell({ id: "another view's", text: "0" });
  tell({ text: "1" });
  tell({ text: "2" });
  assert.deepEqual(await Promise.all(replies), [1, 2]);
});

test("requests that wait are merged, but never into the one that Python has", async (t) => {
  const { channel, tell, sent } = connect(t);
  const replies = [1, 2, 3].map((step) => channel.send("goto", { step }, latest));
  tell({ text: "1" });
  tell({ text: "3" });
  assert.deepEqual(sent(), [
    ["goto", { step: 1 }],
    ["goto", { step: 3 }],
  ]);
  assert.deepEqual(await Promise.all(replies), [1, 3, 3]);
});

test("a gesture that is sent once is not repeated, and another row's is no repeat", (t) => {
  const { channel, tell, sent } = connect(t);
  for (const position of [4, 4, 7, 7]) channel.send("exclude", { position }, once);
  tell({});
  tell({});
  assert.deepEqual(sent(), [
    ["exclude", { position: 4 }],
    ["exclude", { position: 7 }],
  ]);
});

test("the second click of a double click sends nothing", (t) => {
  const { channel, root, sent } = connect(t);
  root.dispatchEvent(new CustomEvent("click", { detail: 2 }));
  channel.send("refine", {}, once);
  assert.deepEqual(sent(), []);
  t.mock.timers.tick(1);
  channel.send("refine", {}, once);
  assert.deepEqual(sent(), [["refine", {}]]);
});

test("progress puts off a silence, which asks for the reply and not for the work", async (t) => {
  const { channel, tell, sent } = connect(t);
  const reply = channel.send("tune", {});
  t.mock.timers.tick(2900);
  tell({ kind: "progress" });
  t.mock.timers.tick(2900);
  assert.equal(channel.silent, false);
  t.mock.timers.tick(200);
  assert.equal(channel.silent, true);
  assert.deepEqual(sent(), [["tune", {}], "recall"]);
  tell({ text: "true" });
  assert.deepEqual([await reply, channel.silent], [true, false]);
});

test("Stop drops the requests that wait, and the reply says why", async (t) => {
  const { channel, status, tell, sent } = connect(t);
  const replies = [channel.send("refine", {}), channel.send("tune", {})];
  tell({ kind: "progress" });
  const [, stop] = status.showProgress.mock.calls[0].arguments;
  stop();
  tell({ error: "Stopped.", stopped: true });
  assert.deepEqual(sent(), [["refine", {}], "stop"]);
  assert.deepEqual(await Promise.all(replies), [undefined, undefined]);
  assert.equal(status.showOutcome.mock.calls.at(-1).arguments[0], "Stopped.");
});

test("a look-up leaves the last gesture's message on screen", (t) => {
  const { channel, status, tell } = connect(t);
  channel.fetch("card", { row: 0 });
  tell({ text: "null" });
  assert.equal(status.showOutcome.mock.callCount(), 0);
});
