import assert from "node:assert/strict";
import { test } from "node:test";
import { abortable } from "../../web/page/abortable.js";
import { shapesOf } from "../../web/page/draw.js";
import { Model } from "../../web/page/model.js";
import { checkOptions } from "../../web/page/options.js";

test("the old package's options are translated, and ours win", () => {
  assert.deepEqual(checkOptions({ topK: 2, inputRange: [-1, 1], size: null }), {
    maxResults: 2,
    mean: 127.5,
    std: 127.5,
  });
  assert.deepEqual(checkOptions({ topK: 2, maxResults: 1 }), { maxResults: 1 });
});

test("a second input does not pass for options", () => {
  assert.throws(() => checkOptions(new Blob()), { name: "InputError", message: /not Blob/ });
});

test("a signal ends a wait, before it begins or during it", async () => {
  const [never, controller] = [new Promise(() => {}), new AbortController()];
  const waiting = abortable(never, controller.signal);
  controller.abort();
  await assert.rejects(waiting, { name: "AbortError" });
  await assert.rejects(abortable(never, controller.signal), { name: "AbortError" });
});

test("a result is drawn as the type that it is most like", () => {
  const boxes = { fields: ["objects"], shapes: [{ kind: "boxes", field: "objects" }] };
  const richer = { fields: ["objects", "edges"], shapes: [{ kind: "tags", field: "objects" }] };
  assert.equal(shapesOf([boxes, richer], { objects: [] }), boxes.shapes);
  assert.equal(shapesOf([boxes, richer], { objects: [], edges: [] }), richer.shapes);
  assert.equal(shapesOf([boxes, richer], undefined), undefined);
});

test("each stream has a number and is ended, and a batch has none", async () => {
  const seen = [];
  const handle = {
    checkOpen() {},
    forStream: () => handle.call,
    call: async (_, { batch, stream }) => batch.map(() => seen.push(stream)),
    tell: (kind, { stream }) => seen.push(`${kind} ${stream}`),
  };
  const model = new Model(handle, { inputKinds: ["picture"], remembersFrames: true });
  await model.predictBatch([new Blob(), new Blob()]);
  for await (const _ of model.stream([new Blob(), new Blob()]));
  for await (const _ of model.stream([new Blob(), new Blob()])) break;
  assert.deepEqual(seen, [undefined, undefined, 1, 1, "end_stream 1", 2, "end_stream 2"]);
});
