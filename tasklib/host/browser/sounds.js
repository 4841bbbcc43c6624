/** Sounds as mono samples: from a file, an AudioBuffer, a typed array or a microphone. */

import { BackendError, InputError } from "./errors.js";

/**
 * @typedef {{mono: Float32Array<ArrayBuffer>, sampleRate: number, seconds: number}} Decoded `mono` is a new array
 * @typedef {{rate: number, longest: number, sampleRate?: number, signal?: AbortSignal}} Rules
 *   a file is decoded at `rate`, and `sampleRate` is that of samples that come without one
 */

/** @type {Record<string, number>} */
const FULL_SCALE = { Float32Array: 1, Float64Array: 1, Array: 1, Int16Array: 2 ** 15, Int32Array: 2 ** 31 };
const LOUDEST = 16;
/** No smaller file is too long to decode quickly. */
const LARGE_BYTES = 200_000;
const PATIENCE_MS = 3000;

/** It names the class of an object from any frame. @param {unknown} value */
const classOf = (value) => Object.prototype.toString.call(value).slice(8, -1);

/** Tell a whole sound from an iterable of its chunks. @param {any} source */
export function isOneSound(source) {
  const isIterable = Boolean(source?.[Symbol.iterator] ?? source?.[Symbol.asyncIterator]);
  return !isIterable || typeof source === "string" || ArrayBuffer.isView(source) || isPair(source);
}

/** @param {any} source */
const isPair = (source) =>
  Array.isArray(source) && source.length === 2 && typeof source[0] === "object" && typeof source[1] === "number";

/**
 * Samples are copied before this first awaits, so the caller may reuse their array.
 * @param {any} source
 * @param {Rules} rules A sound of more than `longest` seconds may come without its samples.
 * @returns {Promise<Decoded>}
 */
export async function decode(source, rules) {
  const kind = classOf(source);
  if (kind === "AudioBuffer") return mixed(source);
  if (isPair(source)) return fromSamples(source[0], source[1]);
  if (kind === "Object" && "samples" in source)
    return fromSamples(source.samples, source.sampleRate ?? rules.sampleRate);
  if (kind in FULL_SCALE) return fromSamples(source, rules.sampleRate);
  if (kind === "MediaStream") throw new InputError("A microphone has no end, so follow it with `stream` or `watch`.");
  if (kind === "String" || kind === "URL") return fromFile(await fetched(String(source), rules.signal), rules);
  if (["Blob", "File", "ArrayBuffer", "Uint8Array"].includes(kind)) return fromFile(new Blob([source]), rules);
  throw new InputError(
    `Expected a sound, got ${kind}. Pass a URL, a Blob, an AudioBuffer, or samples with their rate.`,
  );
}

/** @type {(url: string, signal?: AbortSignal) => Promise<Blob>} */
async function fetched(url, signal) {
  try {
    const response = await fetch(url, { signal });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return await response.blob();
  } catch (cause) {
    signal?.throwIfAborted();
    const reason = /** @type {Error} */ (cause).message;
    throw new InputError(`Could not get ${url.slice(0, 200)}: ${reason}. Check the address, and CORS.`, { cause });
  }
}

/** @type {(file: Blob, rules: Rules) => Promise<Decoded>} */
async function fromFile(file, { rate, longest }) {
  if (!globalThis.OfflineAudioContext) {
    throw new BackendError("A browser decodes sound only in a page. In a worker, pass samples with their rate.");
  }
  const seconds = file.size > LARGE_BYTES ? await statedSeconds(file) : 0;
  if (seconds > longest) return { mono: new Float32Array(), sampleRate: rate, seconds };
  const bytes = await file.arrayBuffer();
  const buffer = await new OfflineAudioContext(1, 1, rate).decodeAudioData(bytes).catch((cause) => {
    throw new InputError("The file is not sound in a format that this browser knows, or is damaged.", { cause });
  });
  return mixed(buffer);
}

/** Gives 0 if the file or the browser does not say. @param {Blob} file */
async function statedSeconds(file) {
  const audio = new Audio();
  const url = URL.createObjectURL(file);
  await new Promise((resolve) => {
    Object.assign(audio, { onloadedmetadata: resolve, onerror: resolve, preload: "metadata", src: url });
    setTimeout(resolve, PATIENCE_MS); // A hidden tab loads no media.
  });
  const seconds = Number.isFinite(audio.duration) ? audio.duration : 0;
  audio.removeAttribute("src");
  audio.load();
  URL.revokeObjectURL(url);
  return seconds;
}

/** @param {AudioBuffer} buffer */
function mixed(buffer) {
  const mono = new Float32Array(buffer.length);
  for (let channel = 0; channel < buffer.numberOfChannels; channel++) {
    const samples = buffer.getChannelData(channel);
    for (let at = 0; at < mono.length; at++) mono[at] += samples[at] / buffer.numberOfChannels;
  }
  return { mono, sampleRate: buffer.sampleRate, seconds: buffer.duration };
}

/** @type {(samples: any, sampleRate: unknown) => Decoded} */
function fromSamples(samples, sampleRate) {
  const scale = FULL_SCALE[classOf(samples)];
  if (!scale) throw new InputError(`Samples must be a Float32Array or an Int16Array, not ${classOf(samples)}.`);
  if (typeof sampleRate !== "number") {
    throw new InputError("Samples need their rate. Pass `sampleRate`, or pass them as { samples, sampleRate }.");
  }
  const mono = new Float32Array(samples.length);
  for (let at = 0; at < mono.length; at++) {
    mono[at] = samples[at] / scale;
    if (!(Math.abs(mono[at]) <= LOUDEST)) {
      throw new InputError("Float samples must be numbers from -1 to 1. Divide those of a 16-bit sound by 32768.");
    }
  }
  return { mono, sampleRate, seconds: mono.length / sampleRate };
}

const RECORDER = `registerProcessor("tasklib", class extends AudioWorkletProcessor {
  process([[samples]]) {
    if (samples) this.port.postMessage(samples.slice());
    return true;
  }
});`;
const READ_EVERY_MS = 100;

/** Records a MediaStream. Its tracks are the caller's, and are left running. */
export class Microphone {
  #stream;
  #context;
  #started;
  /** @type {Float32Array[]} What has come since the last `read`, so that a busy reader loses nothing. */
  #blocks = [];

  /** @param {MediaStream} stream */
  constructor(stream) {
    if (!stream.getAudioTracks().length) throw new InputError("The MediaStream has no audio track.");
    this.#stream = stream;
    this.#context = new AudioContext();
    this.sampleRate = this.#context.sampleRate;
    this.#started = this.#start();
    this.#started.catch(() => {}); // `read` reports it.
  }

  async #start() {
    const url = URL.createObjectURL(new Blob([RECORDER], { type: "text/javascript" }));
    await this.#context.audioWorklet.addModule(url).finally(() => URL.revokeObjectURL(url));
    const settings = { numberOfOutputs: 0, channelCount: 1, channelCountMode: /** @type {const} */ ("explicit") };
    const recorder = new AudioWorkletNode(this.#context, "tasklib", settings);
    recorder.port.onmessage = ({ data }) => this.#isOn && this.#blocks.push(data);
    // The nodes are kept, since a browser may collect those that nothing refers to.
    this.nodes = [this.#context.createMediaStreamSource(this.#stream), recorder];
    this.nodes[0].connect(recorder);
    await Promise.race([this.#context.resume(), pause(PATIENCE_MS)]);
    if (this.#context.state === "suspended") {
      throw new BackendError("The browser lets a page listen only after a click or a key press. Start from one.");
    }
  }

  get #isOn() {
    return this.#context.state !== "closed" && this.#stream.getAudioTracks().some((it) => it.readyState === "live");
  }

  /** Gives the samples since the last call, and nothing once the tracks have ended. */
  async read() {
    await this.#started;
    while (!this.#blocks.length && this.#isOn) await pause(READ_EVERY_MS);
    if (!this.#blocks.length) return undefined;
    const blocks = this.#blocks.splice(0);
    return new Float32Array(await new Blob(/** @type {BlobPart[]} */ (blocks)).arrayBuffer());
  }

  close() {
    if (this.#context.state !== "closed") this.#context.close().catch(() => {});
  }
}

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
