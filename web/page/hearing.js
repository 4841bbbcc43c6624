/** What a model that takes a sound has beside the others. It is built as sound.mjs, which only such a model fetches. */

import { Microphone } from "../../tasklib/host/browser/microphone.js";
import { decode, isOneSound } from "../../tasklib/host/browser/sounds.js";
import { absolute } from "../names.js";

/**
 * @import {Decoded, Rules} from "../../tasklib/host/browser/sounds.js"
 * @import {Handle} from "./handle.js"
 */

const PART_SECONDS = 2;

export class Hearing {
  #rules;
  #revive;
  #streamCount = 0;

  /**
   * @param {{rate: number, longest: number, sampleRate: number | null}} rules as Python gave them at load
   * @param {(error: Error) => Error} revive makes an error of the page's own classes, of which this module has copies
   */
  constructor(rules, revive) {
    this.#rules = rules;
    this.#revive = revive;
  }

  /** @type {(handle: Handle, source: unknown, options: Record<string, any>, transfer: Transferable[]) => Promise<unknown>} */
  async capture(handle, source, options, transfer) {
    const sound = await decode(source, this.#rulesFor(handle, options)).catch((error) => {
      throw this.#ours(error);
    });
    transfer.push(sound.mono.buffer);
    return sound;
  }

  /** @type {(handle: Handle, inputs: any, given: Record<string, any>) => AsyncGenerator<any>} */
  async *follow(handle, inputs, given) {
    const { signal, onProgress: _, ...options } = given;
    const [stream, call] = [++this.#streamCount, handle.forStream()];
    try {
      for await (const sound of parts(inputs, this.#rulesFor(handle, given))) {
        if (sound instanceof Error) {
          yield { result: this.#ours(sound), picture: null, time: null };
        } else {
          const request = { stream, batch: [[sound]], options, time: null, follows: true, isOneOfMany: false };
          yield* await call("push", request, { signal, transfer: [sound.mono.buffer] });
        }
      }
      yield* await call("finish", { stream }, { signal });
    } catch (error) {
      // Aborting is how a live stream is meant to end.
      if (!(inputs?.getAudioTracks && signal?.aborted)) throw this.#ours(error);
    } finally {
      handle.tell("end_stream", { stream });
    }
  }

  /** @type {(handle: Handle, options: Record<string, any>) => Rules} */
  #rulesFor(handle, { sampleRate = this.#rules.sampleRate, signal }) {
    const read = async (/** @type {string} */ url) =>
      (await handle.call("read", { url: absolute(url) }, { signal })).file;
    return { ...this.#rules, sampleRate, signal, read };
  }

  /** @param {any} error */
  #ours(error) {
    return ["InputError", "BackendError"].includes(error?.name) ? this.#revive(error) : error;
  }
}

/**
 * Yield what a stream is given, a few seconds at a time. In the place of a chunk that is no sound comes its error.
 * @param {any} inputs a microphone, one sound, or an iterable of its chunks
 * @param {Rules} rules
 * @returns {AsyncGenerator<Decoded | Error>}
 */
async function* parts(inputs, rules) {
  if (inputs?.getAudioTracks) return yield* recorded(new Microphone(inputs), rules.signal);
  for await (const chunk of isOneSound(inputs) ? [inputs] : inputs) {
    const sound = await decode(chunk, { ...rules, longest: Infinity }).catch((error) => {
      if (error.name !== "InputError") throw error;
      return /** @type {Error} */ (error);
    });
    if (sound instanceof Error) {
      yield sound;
      continue;
    }
    const length = Math.max(1, Math.round(PART_SECONDS * sound.sampleRate));
    for (let start = 0; start < sound.mono.length; start += length) {
      yield { ...sound, mono: sound.mono.slice(start, start + length) };
    }
  }
}

/** @type {(microphone: Microphone, signal?: AbortSignal) => AsyncGenerator<Decoded>} */
async function* recorded(microphone, signal) {
  const close = () => microphone.close();
  signal?.addEventListener("abort", close);
  try {
    for (let mono = await microphone.read(); mono; mono = await microphone.read()) {
      yield { mono, sampleRate: microphone.sampleRate, seconds: mono.length / microphone.sampleRate };
    }
  } finally {
    signal?.removeEventListener("abort", close);
    close();
  }
}
