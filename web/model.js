/** A loaded model, as the page sees it. */

import { InputError, ModelError } from "../tasklib/host/errors.js";
import { Capturer } from "./capture.js";
import { modernise, paint } from "./legacy.js";

/**
 * @import {Connection} from "./connection.js"
 * @import {Signature} from "./types.js"
 */

export class Model {
  #connection;
  #handle;
  #inputs;
  #capturer;
  #closed = false;

  /**
   * @param {Connection} connection
   * @param {{handle: number, inputs: string[], backend: string, signature: Signature, labels: string[]}} loaded
   */
  constructor(connection, { handle, inputs, backend, signature, labels }) {
    this.#connection = connection;
    this.#handle = handle;
    this.#inputs = inputs;
    this.#capturer = new Capturer((size) => connection.call("sampling", { handle, ...size }));
    this.backend = backend;
    this.signature = signature;
    this.labels = labels;
  }

  /** @param {any[]} inputsAndOptions */
  async predict(...inputsAndOptions) {
    const count = this.#inputs.length;
    return (await this.#predict([inputsAndOptions.slice(0, count)], inputsAndOptions[count]))[0];
  }

  /**
   * @param {Iterable<any>} inputs
   * @param {any} [options]
   */
  async predictBatch(inputs, options) {
    checkMany(inputs, Symbol.iterator);
    const results = [];
    if (this.#inputs[0] !== "image") return this.#predict(Array.from(inputs, this.#spread, this), options);
    // One by one, so that a thousand photos are never all decoded at once.
    for await (const result of this.stream(inputs, options)) results.push(result);
    return results;
  }

  /**
   * @param {Iterable<any> | AsyncIterable<any>} inputs
   * @param {any} [options]
   */
  async *stream(inputs, options) {
    checkMany(inputs, Symbol.iterator, Symbol.asyncIterator);
    for await (const item of inputs) yield (await this.#predict([this.#spread(item)], options))[0];
  }

  close() {
    if (!this.#closed) this.#connection.call("close", { handle: this.#handle }).catch(() => {});
    this.#closed = true;
  }

  cleanUp() {
    this.close();
  }

  /** @param {any} item */
  #spread(item) {
    return this.#inputs.length > 1 && Array.isArray(item) ? item : [item];
  }

  /**
   * @param {any[][]} batch
   * @param {any} given
   * @returns {Promise<any[]>}
   */
  async #predict(batch, given) {
    this.#checkOpen();
    const { signal, canvas, ...options } = checkOptions(given);
    /** @type {Transferable[]} */
    const transfer = [];
    if (this.#inputs[0] === "image") batch = [[await this.#capturer.capture(batch[0][0], transfer)]];
    this.#checkOpen();
    const results = await this.#connection.call(
      "predict",
      { handle: this.#handle, batch, options },
      { signal, transfer },
    );
    const unpacked = results.map(unpack);
    if (canvas) paint(canvas, unpacked[0]);
    return unpacked;
  }

  #checkOpen() {
    if (this.#closed) throw new ModelError("The model is closed. Load it again.");
  }
}

/** @param {any} result as bridge.py sends it */
function unpack(result) {
  if (result.scores) {
    const names = result.names.split("\0");
    return { classes: Array.from(result.scores, (score, index) => ({ className: names[index], score })) };
  }
  // ImageData takes no other kind of array.
  if (result.segmentationMap) result.segmentationMap = new Uint8ClampedArray(result.segmentationMap.buffer);
  return result;
}

/**
 * Python checks the options themselves.
 * @param {unknown} options
 * @returns {Record<string, any>}
 */
export function checkOptions(options) {
  if (typeof (options ?? {}) !== "object" || Array.isArray(options)) {
    throw new InputError(`Options must be an object, not ${JSON.stringify(options)}.`);
  }
  const copy = modernise(options ?? {});
  if (copy.signal && !(copy.signal instanceof AbortSignal)) throw new InputError("`signal` must be an AbortSignal.");
  return copy;
}

/**
 * @param {any} inputs
 * @param {symbol[]} protocols
 */
function checkMany(inputs, ...protocols) {
  if (typeof inputs === "string" || !protocols.some((protocol) => inputs?.[protocol])) {
    throw new InputError("Expected a list of inputs. For one input, use predict.");
  }
}
