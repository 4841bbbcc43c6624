/** What a model that takes a sound has beside the others' methods. */

import { DownloadError } from "../../tasklib/host/browser/errors.js";
import { revive } from "./wire.js";

/**
 * @import {Handle} from "./handle.js"
 * @typedef {{rate: number, longest: number, sampleRate: number | null}} SoundRules as Python gave them at load
 */

/** The module for sound has error classes of its own. @param {any} error */
const ours = (error) => (["InputError", "BackendError"].includes(error?.name) ? revive(error) : error);

export class Hearing {
  #module;
  #rules;
  #streamCount = 0;

  /** @type {(url: string, rules: SoundRules) => Promise<Hearing>} */
  static async load(url, rules) {
    const module = await import(/* @vite-ignore */ /* webpackIgnore: true */ url).catch((cause) => {
      throw new DownloadError(`Could not run ${url}. Serve the whole folder, as JavaScript.`, { cause });
    });
    return new Hearing(module, rules);
  }

  /**
   * @param {typeof import("./sound.js")} module
   * @param {SoundRules} rules
   */
  constructor(module, rules) {
    this.#module = module;
    this.#rules = rules;
  }

  /** @type {(source: unknown, options: Record<string, any>, transfer: Transferable[]) => Promise<unknown>} */
  async capture(source, options, transfer) {
    const sound = await this.#module.decode(source, this.#rulesFor(options)).catch((error) => {
      throw ours(error);
    });
    transfer.push(sound.mono.buffer);
    return sound;
  }

  /** @type {(handle: Handle, inputs: any, given: Record<string, any>) => AsyncGenerator<any>} */
  async *follow(handle, inputs, given) {
    const { signal, onProgress: _, ...options } = given;
    const stream = ++this.#streamCount;
    try {
      for await (const sound of this.#module.parts(inputs, this.#rulesFor(given))) {
        if (sound instanceof Error) yield { result: ours(sound), picture: null, time: null };
        else yield* await handle.call("hear", { stream, sound, options }, { signal, transfer: [sound.mono.buffer] });
      }
      yield* await handle.call("hear", { stream, sound: undefined, options }, { signal });
    } catch (error) {
      // Aborting is how a live stream is meant to end.
      if (!(inputs?.getAudioTracks && signal?.aborted)) throw ours(error);
    } finally {
      handle.tell("end_stream", { stream });
    }
  }

  /** @param {Record<string, any>} options */
  #rulesFor({ sampleRate = this.#rules.sampleRate, signal }) {
    return { ...this.#rules, sampleRate, signal };
  }
}
