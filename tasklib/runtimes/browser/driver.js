/**
 * What the JavaScript half of a browser runtime provides. Its module exports a `Start`.
 *
 * @import {EngineHealth} from "./health.js"
 * @import {Package} from "./packages.js"
 * @typedef {(scripts: Package[], binary: Package, backend: string, threads: number) => Promise<object>} Start
 * @typedef {{open: (data: Uint8Array<ArrayBuffer>, settings: any) => Promise<Model>}} Driver
 *   `open` must leave the data as it is, since others share it
 *
 * @typedef {{name: string, datatype: string, shape: number[] | null}} Spec
 *
 * @typedef {object} Model
 * @property {(inputs: Input[], asked: number[]) => Promise<(Output | undefined)[]>} run gives the outputs in the
 *   signature's order, and may skip those whose indices are not in `asked`
 * @property {() => unknown} close
 * @property {unknown} [signature] for a model whose inputs and outputs only the engine can tell
 * @property {EngineHealth} [health] for a model that has an engine to itself
 *
 * @typedef {object} Input
 * @property {number[]} shape
 * @property {(datatype: string) => any} values a view of Python's memory, so copy it before any await
 * @property {any} [tensor] for an output that this driver has kept: its own tensor, which the run must not free
 *
 * @typedef {object} Output
 * @property {string} datatype
 * @property {number[]} shape
 * @property {() => Promise<unknown>} [download] for one that lies on the GPU: called once, before `read`
 * @property {() => Uint8Array | string[]} read may be a view of the engine's memory, so copy it at once
 * @property {() => unknown} [tensor] the runtime's own tensor, if a later run can take it as it is
 * @property {() => void} release
 */

import { concatenate } from "../../host/browser/bytes.js";

/** @type {Record<string, any>} */
export const ARRAYS = {
  BOOL: Uint8Array,
  UINT8: Uint8Array,
  UINT16: Uint16Array,
  UINT32: Uint32Array,
  UINT64: BigUint64Array,
  INT8: Int8Array,
  INT16: Int16Array,
  INT32: Int32Array,
  INT64: BigInt64Array,
  FP16: Uint16Array,
  FP32: Float32Array,
  FP64: Float64Array,
};

/** @param {ArrayBufferView} values */
export const bytesOf = (values) => new Uint8Array(values.buffer, values.byteOffset, values.byteLength);

/** @type {Promise<unknown>} */
let endOfQueue = Promise.resolve();

/**
 * Take calls one at a time, across all models. The queue is here and not in Python because a
 * cancelled Python task cannot stop a call that has already reached JavaScript.
 * @template T
 * @param {() => T | Promise<T>} work
 */
export function inTurn(work) {
  const result = endOfQueue.then(work).catch((thrown) => {
    // Emscripten throws C++ exceptions as bare numbers and objects.
    throw thrown instanceof Error ? thrown : new Error(`the engine gave up (${thrown?.message ?? thrown})`);
  });
  endOfQueue = result.catch(() => {});
  return result;
}

/** @typedef {(error: Error | undefined, value?: unknown) => void} Done as in `called_back` of javascript.py */

/** @type {(work: Promise<unknown>, done: Done) => void} */
function report(work, done) {
  work.then((value) => done(undefined, value), done);
}

/**
 * Wrap a driver for drivers.py.
 * @param {EngineHealth} sharedHealth the health of the engine that its models share
 * @param {Driver} driver
 */
export function driverForPython(sharedHealth, driver) {
  return {
    isLost: () => sharedHealth.isLost,

    /** @type {(pieces: Uint8Array<ArrayBuffer>[], settings: unknown, done: Done) => void} */
    open(pieces, settings, done) {
      const opening = inTurn(async () => {
        const data = concatenate(pieces);
        const model = await sharedHealth.guard(() => driver.open(data, settings));
        return modelForPython(model, model.health ?? sharedHealth);
      });
      report(opening, done);
    },
  };
}

/** An output as engine.py sees it. It knows whether it is still on the GPU, and which engine it depends on. */
class TrackedOutput {
  #output;
  #health;
  #onGpu;
  /** @type {Promise<unknown> | undefined} */
  #downloading;

  /**
   * @param {Output} output
   * @param {EngineHealth} health
   * @param {Set<TrackedOutput>} onGpu the outputs of its model that are still on the GPU
   */
  constructor(output, health, onGpu) {
    this.datatype = output.datatype;
    this.shape = output.shape;
    this.#output = output;
    this.#health = health;
    this.#onGpu = onGpu;
    if (output.download) onGpu.add(this);
  }

  get isOnGpu() {
    return this.#onGpu.has(this);
  }

  /** Bring the values from the GPU if they are there, so that `read` can give them. */
  download() {
    const { download } = this.#output;
    if (!download || !this.isOnGpu) return undefined;
    this.#downloading ??= this.#health.guard(download).then(() => this.#onGpu.delete(this));
    return this.#downloading;
  }

  read() {
    return this.#output.read();
  }

  release() {
    this.#onGpu.delete(this);
    // Calling into a lost engine would only throw again.
    if (!this.#health.isLost) this.#output.release();
  }

  /** Release it after the runs that are waiting, since one of them may have it as an input. */
  releaseInTurn() {
    inTurn(() => this.release());
  }

  /**
   * Offer it to a run. Its own engine takes the tensor as it is, and another backend gets a copy of the values.
   * @param {EngineHealth} taker the health of the engine that will run
   * @returns {Promise<Input>}
   */
  async asInput(taker) {
    const tensor = taker === this.#health ? this.#output.tensor?.() : undefined;
    if (!tensor) await this.#health.guard(() => this.download());
    return {
      shape: Array.from(this.shape),
      tensor,
      values: (datatype) => {
        if (datatype !== this.datatype) throw new Error(`an input must be ${datatype}, but it is ${this.datatype}`);
        const values = this.read();
        return Array.isArray(values) ? values : viewAs(datatype, values);
      },
    };
  }
}

/** What a run gives. Each object that Python touches costs it a proxy, so the wanted outputs are reached from here. */
class RunOutputs {
  /**
   * @param {TrackedOutput[]} wanted which are ready to read
   * @param {TrackedOutput[]} kept
   */
  constructor(wanted, kept) {
    this.wanted = wanted;
    this.kept = kept;
    this.wantedJson = JSON.stringify(wanted.map(({ datatype, shape }) => [datatype, Array.from(shape)]));
  }

  get all() {
    return [...this.wanted, ...this.kept];
  }

  /** @param {number} index */
  readWanted(index) {
    return this.wanted[index].read();
  }

  /** They are freed once Python next waits, so that freeing them delays no answer. */
  releaseWanted() {
    inTurn(() => {
      for (const output of this.wanted) output.release();
    });
  }
}

/** @type {(datatype: string, bytes: Uint8Array) => unknown} */
function viewAs(datatype, { buffer, byteOffset, byteLength }) {
  const TypedArray = ARRAYS[datatype];
  return new TypedArray(buffer, byteOffset, byteLength / TypedArray.BYTES_PER_ELEMENT);
}

/**
 * @param {string} shapeJson
 * @param {any} lent a proxy of an array's bytes, or its strings
 * @returns {Input}
 */
function inputFromPython(shapeJson, lent) {
  return {
    shape: JSON.parse(shapeJson),
    values(datatype) {
      if (datatype === "BYTES") return lent;
      const view = lent.getBuffer("u8");
      const values = viewAs(datatype, view.data);
      view.release(); // The proxy still holds the array.
      return values;
    },
  };
}

/** @param {Iterable<TrackedOutput>} outputs */
const downloadAll = (outputs) => Promise.all(Array.from(outputs, (output) => output.download()));

/**
 * Wrap a model for engine.py.
 * @param {Model} model
 * @param {EngineHealth} health
 */
function modelForPython(model, health) {
  /** @type {Set<TrackedOutput>} */
  const onGpu = new Set();

  /**
   * @param {{wanted: number[], kept: number[]}} selection
   * @param {any[]} lent for each input, its shape as JSON and then its values
   */
  async function run({ wanted, kept }, lent) {
    /** @type {Input[]} */
    const inputs = [];
    for (let at = 0; at < lent.length; at += 2) {
      const [shapeJson, values] = lent.slice(at, at + 2);
      inputs.push(values instanceof TrackedOutput ? await values.asInput(health) : inputFromPython(shapeJson, values));
    }
    const asked = [...wanted, ...kept];
    const results = await health.guard(() => model.run(inputs, asked));
    for (const [index, result] of results.entries()) {
      if (!asked.includes(index)) result?.release();
    }
    /** @param {number} index */
    const tracked = (index) => new TrackedOutput(/** @type {Output} */ (results[index]), health, onGpu);
    const outputs = new RunOutputs(wanted.map(tracked), kept.map(tracked));
    await downloadAll(outputs.wanted);
    return outputs;
  }

  return {
    signature: model.signature,
    isLost: () => health.isLost,

    /** @type {(done: Done, selectionJson: string, ...lent: any[]) => void} */
    run(done, selectionJson, ...lent) {
      const running = inTurn(() => run(JSON.parse(selectionJson), lent));
      report(running, done);
      inTurn(() => {
        for (const item of lent) item.destroy?.(); // Only Python's proxies have this method.
      });
    },

    close() {
      // Outputs on the GPU would be freed with the model, so they are downloaded first.
      inTurn(() => downloadAll(onGpu).finally(() => health.guard(model.close)));
    },
  };
}
