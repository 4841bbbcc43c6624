/** A loaded model, as the page sees it. It knows the kinds of input, and no task. */

import { InputError } from "../../tasklib/host/browser/errors.js";
import { frames } from "../../tasklib/host/browser/frames.js";
import { classOf } from "../../tasklib/host/browser/pictures.js";
import { Capturer } from "./capture.js";
import { paint } from "./legacy.js";
import { checkOptions } from "./options.js";

/**
 * @import {Handle} from "./handle.js"
 * @import {Hearing} from "./hearing.js"
 * @import {Signature} from "../types.js"
 *
 * @typedef {object} Place where a call stands among others
 * @property {boolean} [isOneOfMany] whether it is part of a long job, which lets short calls pass
 * @property {number} [stream] the stream whose earlier frames the task remembers
 * @property {Handle["call"]} [call] which makes that stream's calls
 * @property {number | null} [time] the frame's, in seconds
 * @property {boolean} [follows] false for a video's first frame, and for the first after a seek or a change of source
 */

export class Model {
  #handle;
  #inputKinds;
  #remembersFrames;
  #capturer;
  #hearing;
  #streamCount = 0;

  /**
   * @param {Handle} handle
   * @param {{inputKinds: string[], remembersFrames: boolean, backend: string, signature: Signature, labels: string[]}} loaded
   * @param {Hearing} [hearing] for a model that takes a sound
   */
  constructor(handle, { inputKinds, remembersFrames, backend, signature, labels }, hearing) {
    this.#hearing = hearing;
    this.#handle = handle;
    this.#inputKinds = inputKinds;
    this.#remembersFrames = remembersFrames;
    this.#capturer = new Capturer((size) => handle.call("sampling", size));
    this.backend = backend;
    this.signature = signature;
    this.cached = handle.call("cached", {}).catch(() => false);
    this.labels = labels;
  }

  /** @param {Model} model which an index is made on */
  static insideOf(model) {
    return { handle: model.#handle, inputKinds: model.#inputKinds };
  }

  /** @param {any[]} inputsAndOptions */
  async predict(...inputsAndOptions) {
    const count = this.#inputKinds.length;
    const outcome = await this.#predict(inputsAndOptions.slice(0, count), checkOptions(inputsAndOptions[count]));
    if (outcome instanceof InputError) throw outcome;
    return outcome;
  }

  /**
   * @param {Iterable<any>} inputs
   * @param {any} [given]
   */
  async predictBatch(inputs, given) {
    checkMany(inputs, Symbol.iterator);
    const { onError, options } = withOnError(given);
    if (this.#inputKinds.every((kind) => kind === "text")) {
      const { signal, onProgress, canvas: _, ...rest } = options;
      const batch = Array.from(inputs, (item) => this.#argumentsOf(item));
      return this.#handle.call("predict_batch", { batch, options: rest, onError }, { signal, onProgress });
    }
    // Pictures and sounds go one at a time, so that a thousand photos are never all decoded at once.
    const results = [];
    const { onProgress, ...rest } = options;
    for await (const { result } of judged(this.#readingAhead(inputs, this.#hearing ? rest : options), onError)) {
      results.push(result);
      onProgress?.({ file: "inputs", loaded: results.length, total: Object(inputs).length ?? null });
    }
    return results;
  }

  /**
   * @param {any} inputs a video, a camera's stream, or any iterable
   * @param {any} [given]
   */
  async *stream(inputs, given) {
    const { onError, options } = withOnError(given);
    for await (const { result } of judged(this.#frames(inputs, options, false), onError)) yield result;
  }

  /**
   * As `stream`, but each result comes with the very picture that it was found in, and its time.
   * @param {any} inputs
   * @param {any} [given]
   */
  async *watch(inputs, given) {
    const { onError, options } = withOnError(given);
    yield* judged(this.#frames(inputs, options, true), onError);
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
    if (this.#hearing) return yield* this.#hearing.follow(this.#handle, inputs, options);
    const isLive = ["HTMLVideoElement", "MediaStream"].includes(classOf(inputs));
    if (!isLive) checkMany(inputs, Symbol.iterator, Symbol.asyncIterator);
    const stream = this.#remembersFrames ? ++this.#streamCount : undefined;
    if (Array.isArray(inputs) && !stream) return yield* this.#readingAhead(inputs, options);
    const call = stream ? this.#handle.forStream() : undefined;
    try {
      for await (const { picture, time, follows } of isLive ? frames(inputs, options?.signal, copies) : shots(inputs)) {
        const place = { isOneOfMany: !isLive, stream, call, time, follows };
        yield { result: await this.#predict(this.#argumentsOf(picture), options, place), picture, time };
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
      const predicting = this.#predict(this.#argumentsOf(picture), options, { isOneOfMany: true });
      const next = predicting.then((result) => ({ result, picture, time: null }));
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
   * @param {any[]} inputs
   * @param {Record<string, any>} given
   * @param {Place} [place]
   * @returns {Promise<any>} the result, or the error of an input that is not usable
   */
  async #predict(inputs, { signal, onProgress, canvas, ...options }, { isOneOfMany = false, call, ...place } = {}) {
    this.#handle.checkOpen();
    /** @type {Transferable[]} */
    const transfer = [];
    const crossing = inputs.map((input, index) => {
      if (this.#hearing) return this.#hearing.capture(this.#handle, input, { ...options, signal }, transfer);
      return this.#inputKinds[index] === "picture"
        ? this.#capturer.capture(input, transfer, signal, options.tiles)
        : input;
    });
    try {
      inputs = await Promise.all(crossing);
    } catch (error) {
      if (error instanceof InputError) return error;
      throw error;
    }
    const request = { batch: [inputs], options, isOneOfMany, ...place };
    const extras = { signal, onProgress, transfer };
    const outcome = await (call
      ? call("push", request, extras).then(([frame]) => frame.result)
      : this.#handle.call("predict", request, extras));
    if (canvas && !(outcome instanceof InputError)) paint(canvas, outcome);
    return outcome;
  }
}

/** @param {unknown} given */
function withOnError(given) {
  const { onError = "raise", ...options } = checkOptions(given);
  if (onError !== "raise" && onError !== "return") throw new InputError('`onError` must be "raise" or "return".');
  return { onError, options };
}

/**
 * Pass frames on. Unless errors are to be returned, throw the first one, with its input's place.
 * @param {AsyncIterable<{result: any}>} frames
 * @param {string} onError
 */
async function* judged(frames, onError) {
  let place = 0;
  for await (const frame of frames) {
    if (frame.result instanceof InputError && onError === "raise") {
      throw new InputError(`inputs[${place}]: ${frame.result.message}`, { cause: frame.result });
    }
    yield frame;
    place++;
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
