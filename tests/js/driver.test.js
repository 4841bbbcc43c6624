import assert from "node:assert/strict";
import { test } from "node:test";
import { promisify } from "node:util";
import { driverForPython, inTurn } from "../../tasklib/runtimes/browser/driver.js";
import { EngineHealth } from "../../tasklib/runtimes/browser/health.js";

/** Open a model with three outputs on a GPU, which logs what is done to them. */
async function openFake() {
  const log = [];
  const health = new EngineHealth();
  const output = (name) => ({
    datatype: "UINT8",
    shape: [1],
    download: async () => log.push(`download ${name}`),
    read: () => Uint8Array.of(7),
    tensor: () => name,
    release: () => log.push(`release ${name}`),
  });
  async function runModel(inputs) {
    for (const input of inputs) log.push(`feed ${input.tensor ?? input.values("UINT8")}`);
    return ["a", "b", "c"].map(output);
  }
  const driver = driverForPython(health, { open: async () => ({ run: runModel, close() {} }) });
  const model = await promisify(driver.open)(new Uint8Array(), {});
  const outputsOf = (selection, ...lent) => promisify((done) => model.run(done, JSON.stringify(selection), ...lent))();
  return { log, health, outputsOf, run: async (...given) => (await outputsOf(...given)).all };
}

const KEEP_ALL = { wanted: [], kept: [0, 1, 2] };

test("only wanted outputs are downloaded, and those not asked for are freed", async () => {
  const { log, run } = await openFake();
  const [wanted, kept] = await run({ wanted: [2], kept: [0] });
  assert.deepEqual(log, ["release b", "download c"]);
  assert.deepEqual([wanted.isOnGpu, kept.isOnGpu], [false, true]);
});

test("the wanted outputs are described, read and freed together, without the kept ones", async () => {
  const { log, outputsOf } = await openFake();
  const outputs = await outputsOf({ wanted: [2, 1], kept: [0] });
  assert.equal(outputs.wantedJson, '[["UINT8",[1]],["UINT8",[1]]]');
  assert.deepEqual(outputs.readWanted(1), Uint8Array.of(7));
  outputs.releaseWanted();
  await inTurn(() => {});
  assert.deepEqual(log, ["download c", "download b", "release c", "release b"]);
});

test("a kept output is not freed before a waiting run has used it", async () => {
  const { log, run } = await openFake();
  const [kept] = await run(KEEP_ALL);
  run(KEEP_ALL, "[1]", kept);
  kept.releaseInTurn();
  await inTurn(() => {});
  assert.deepEqual(log, ["feed a", "release a"]);
});

test("another engine gets a kept output's values, unless its own engine is lost", async () => {
  const giver = await openFake();
  const taker = await openFake();
  const [kept] = await giver.run(KEEP_ALL);
  await taker.run(KEEP_ALL, "[1]", kept);
  assert.deepEqual([giver.log, taker.log], [["download a"], ["feed 7"]]);
  giver.health.lose("It broke");
  await assert.rejects(taker.run(KEEP_ALL, "[1]", kept), { name: "BackendError" });
});
