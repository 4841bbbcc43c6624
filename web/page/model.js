/** A loaded model, as the page sees it. It knows the kinds of input, and no task. */

import { InputError } from "../../tasklib/host/browser/errors.js";
import { frames } from "../../tasklib/host/browser/frames.js";
import { classOf } from "../../tasklib/host/browser/pictures.js";
import { Capturer } from "./capture.js";
import { paint } from "./legacy.js";
import { checkOptions } from "./options.js";

/**
 * @import {Handle} from "./handle.js"
 * @import {Signature} from "../types.js"
 *
 * @typedef {object} Place where a call stands among others
 * @property {boolean} [isOneOfMany] whether it is part of a long job, which lets short calls pass
 * @property {number} [stream] the stream whose earlier frames the task remembers
 * @property {number | null} [time] the frame's, in seconds
 * @property {boolean} [follows] false for the first frame after a seek
 */

export class Model {
  #handle;
  #inputKinds;
  #remembersFrames;
  #capturer;
  #streamCount = 0;

  /**
   * @param {Handle} handle
   * @param {{inputKinds: string[], remembersFrames: boolean, backend: string, signature: Signature, labels: string[]}} loaded
   */
  constructor(handle, { inputKinds, remembersFrames, backend, signature, labels }) {
    this.#handle = handle;
    this.#inputKinds = inputKinds;
    this.#remembersFrames = remembersFrames;
    this.#capturer = new Capturer((size) => handle.call("sampling", size));
    this.backend = backend;
    this.signature = signature;
    this.labels = labels;
  }

  /** @param {any[]} inputsAndOptions */
  async predict(...inputsAndOptions) {
    const count = this.#inputKinds.length;
    const [result] = await this.#predict([inputsAndOptions.slice(0, count)], inputsAndOptions[count]);
    return result;
  }

  /**
   * @param {Iterable<any>} inputs
   * @param {any} [options]
   */
  async predictBatch(inputs, options) {
    checkMany(inputs, Symbol.iterator);
    if (!this.#inputKinds.includes("picture")) {
      const batch = Array.from(inputs, (item) => this.#argumentsOf(item));
      return this.#predict(batch, options);
    }
    // Pictures go one at a time, so that a thousand photos are never all decoded at once.
    const results = [];
    for await (const { result } of this.#readingAhead(inputs, options)) results.push(result);
    return results;
  }

  /**
   * @param {any} inputs a video, a camera's stream, or any iterable
   * @param {any} [options]
   */
  async *stream(inputs, options) {
    for await (const { result } of this.#frames(inputs, options, false)) yield result;
  }

  /**
   * As `stream`, but each result comes with the very picture that it was found in, and its time.
   * @param {any} inputs
   * @param {any} [options]
   */
  watch(inputs, options) {
    return this.#frames(inputs, options, true);
  }

  close() {
    this.#handle.close();
  }

  cleanUp() {
    this.close();
  }

  /**
   * @param {any} inputs
   * @param {any} options
   * @param {boolean} copies whether a video's frames are copied, so that they can be used after their results come
   */
  async *#frames(inputs, options, copies) {
    const isLive = ["HTMLVideoElement", "MediaStream"].includes(classOf(inputs));
    if (!isLive) checkMany(inputs, Symbol.iterator, Symbol.asyncIterator);
    const stream = this.#remembersFrames ? ++this.#streamCount : undefined;
    if (Array.isArray(inputs) && !stream) return yield* this.#readingAhead(inputs, options);
    try {
      for await (const { picture, time, follows } of isLive ? frames(inputs, options?.signal, copies) : shots(inputs)) {
        const place = { isOneOfMany: !isLive, stream, time, follows };
        const [result] = await this.#predict([this.#argumentsOf(picture)], options, place);
        yield { result, picture, time };
      }
    } catch (error) {
      // Aborting is how a live stream is meant to end.
      if (!(isLive && options?.signal?.aborted)) throw error;
    } finally {
      if (stream) this.#handle.tell("end_stream", { stream });
    }
  }

  /**
   * An array's next item is there already, so it is read while this one runs.
   * @param {Iterable<any>} inputs
   * @param {any} options
   */
  async *#readingAhead(inputs, options) {
    let running;
    for (const picture of inputs) {
      const predicting = this.#predict([this.#argumentsOf(picture)], options, { isOneOfMany: true });
      const next = predicting.then(([result]) => ({ result, picture, time: null }));
      next.catch(() => {}); // It is awaited in its turn, unless the caller stops before that.
      if (!Array.isArray(inputs)) {
        yield await next; // A generator may draw its next picture on the same canvas.
        continue;
      }
      if (running) yield await running;
      running = next;
    }
    if (running) yield await running;
  }

  /** @param {any} item of a batch or a stream */
  #argumentsOf(item) {
    return this.#inputKinds.length > 1 && Array.isArray(item) ? item : [item];
  }

  /**
   * @param {any[][]} batch the arguments of each call; with pictures, of one call only
   * @param {any} given
   * @param {Place} [place]
   * @returns {Promise<any[]>}
   */
  async #predict(batch, given, { isOneOfMany = false, ...place } = {}) {
    this.#handle.checkOpen();
    const { signal, onProgress, canvas, ...options } = checkOptions(given);
    /** @type {Transferable[]} */
    const transfer = [];
    if (this.#inputKinds.includes("picture")) {
      const captured = batch[0].map((input, index) =>
        this.#inputKinds[index] === "picture" ? this.#capturer.capture(input, transfer, signal) : input,
      );
      batch = [await Promise.all(captured)];
    }
    const request = { batch, options, isOneOfMany, stream: undefined, ...place };
    const results = await this.#handle.call("predict", request, { signal, onProgress, transfer });
    if (canvas) paint(canvas, results[0]);
    return results;
  }
}

/** @param {Iterable<any> | AsyncIterable<any>} inputs */
async function* shots(inputs) {
  for await (const picture of inputs) yield { picture, time: null, follows: true };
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
