/** The page's part of the tasks that take a sound. It is built as a module of its own, which only they fetch. */

import { decode, isOneSound, Microphone } from "../../tasklib/host/browser/sounds.js";

/** @import {Decoded, Rules} from "../../tasklib/host/browser/sounds.js" */

export { decode };

const PART_SECONDS = 2;

/**
 * Yield what a stream is given, a few seconds at a time. In the place of a chunk that is no sound comes its error.
 * @param {any} inputs a microphone, one sound, or an iterable of its chunks
 * @param {Rules} rules
 * @returns {AsyncGenerator<Decoded | Error>}
 */
export async function* parts(inputs, rules) {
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
