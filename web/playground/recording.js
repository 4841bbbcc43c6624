/** Recording the microphone from the moment it is allowed, whatever the model is doing, and keeping the sound. */

import { DEMOS } from "./demos.js";
import { close, endedError, streamOf, wasLost } from "./devices.js";
import { newId } from "./memory.js";
import { Microphone } from "./microphone.js";
import { mediaOf, state, update } from "./state.js";
import { wavOf } from "./wav.js";

const LONGEST_MINUTES = 30;

export class Recording {
  id = newId();
  isOn = true;
  /** @type {Int16Array<ArrayBuffer>[]} */
  chunks = [];
  #next = Promise.withResolvers();
  #microphone;

  /** @param {MediaStream} stream */
  constructor(stream) {
    this.#microphone = new Microphone(stream);
    this.sampleRate = this.#microphone.sampleRate;
  }

  /** Gives whether the stream ended, and not the room for it. */
  async fill() {
    let room = LONGEST_MINUTES * 60 * this.sampleRate;
    try {
      while (room > 0) {
        const samples = await this.#microphone.read();
        if (!samples) return true;
        room -= samples.length;
        this.chunks.push(Int16Array.from(samples, (level) => Math.max(-1, Math.min(1, level)) * 32767));
        this.#announce();
      }
      return false;
    } finally {
      this.#microphone.close();
      this.isOn = false;
      this.#announce();
    }
  }

  /** Yields all of the sound from its start, and then the rest as it comes. */
  async *play() {
    for (let place = 0; this.isOn || place < this.chunks.length; ) {
      if (place < this.chunks.length) yield { samples: this.chunks[place++], sampleRate: this.sampleRate };
      else await this.#next.promise;
    }
  }

  #announce() {
    this.#next.resolve(undefined);
    this.#next = Promise.withResolvers();
  }
}

/** @type {Recording | undefined} A dictation whose last words are not written down yet. */
let unwritten;

export const unwrittenMedia = () => unwritten && state.uploads.find(({ recording }) => recording === unwritten);

/** @param {Recording} recording */
export function markWritten(recording) {
  if (unwritten === recording) unwritten = undefined;
}

export async function record() {
  update(() => Object.assign(state, { isLive: true, notices: [] }));
  try {
    const stream = await streamOf("audio");
    if (stream) await recordFrom(stream);
  } catch (error) {
    close("audio");
    update(() => Object.assign(state, { isLive: false, notices: [/** @type {Error} */ (error).message] }));
  }
}

/** @param {MediaStream} stream */
async function recordFrom(stream) {
  const recording = new Recording(stream);
  if (DEMOS[state.demo].task === "SPEECH_RECOGNITION") {
    // The new one goes on from it, so that no word is lost by speaking again too soon.
    if (unwritten?.sampleRate === recording.sampleRate) {
      Object.assign(recording, { id: unwritten.id, chunks: [...unwritten.chunks] });
    }
    unwritten = recording;
  }
  const name = `recording-${state.uploads.filter((media) => media.recording).length + 1}.wav`;
  const media = { name, url: "", recording };
  update(() =>
    Object.assign(state, { uploads: [...state.uploads, media], chosen: { ...state.chosen, Sound: [media] } }),
  );

  const hasEnded = await recording.fill();
  Object.assign(media, mediaOf(wavOf(recording.chunks, recording.sampleRate, name)));
  if (!hasEnded) throw new Error(`The recording has stopped, since it is ${LONGEST_MINUTES} minutes long.`);
  if (wasLost(stream)) throw endedError("audio");
  update(() => {});
}
