/** Sounds as mono samples: from a file, an AudioBuffer or a typed array. */

import { concatenate } from "./bytes.js";
import { layoutOf } from "./containers/layout.js";
import { BackendError, InputError } from "./errors.js";
import { mixed } from "./samples.js";

/**
 * @import {Samples} from "./samples.js"
 * @typedef {{mono: Samples, sampleRate: number, seconds: number}} Decoded `mono` is a new array
 * @typedef {object} Rules
 * @property {number} rate at which a file is decoded
 * @property {number} longest
 * @property {number} [sampleRate] that of samples that come without one
 * @property {AbortSignal} [signal]
 * @property {(url: string) => Promise<BlobPart>} [read] downloads a file through Python, as any other is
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
  if (kind === "AudioBuffer")
    return { mono: mixed(channelsOf(source)), sampleRate: source.sampleRate, seconds: source.duration };
  if (isPair(source)) return fromSamples(source[0], source[1]);
  if (kind === "Object" && "samples" in source)
    return fromSamples(source.samples, source.sampleRate ?? rules.sampleRate);
  if (kind in FULL_SCALE) return fromSamples(source, rules.sampleRate);
  if (kind === "MediaStream") throw new InputError("A microphone has no end, so follow it with `stream` or `watch`.");
  if (rules.read && (kind === "String" || kind === "URL"))
    return fromFile(new Blob([await rules.read(String(source))]), rules);
  if (["Blob", "File", "ArrayBuffer", "Uint8Array"].includes(kind)) return fromFile(new Blob([source]), rules);
  throw new InputError(
    `Expected a sound, got ${kind}. Pass a URL, a Blob, an AudioBuffer, or samples with their rate.`,
  );
}

/** @type {(file: Blob, rules: Rules) => Promise<Decoded>} */
async function fromFile(file, { rate, longest }) {
  if (!globalThis.OfflineAudioContext) {
    throw new BackendError("A browser decodes sound only in a page. In a worker, pass samples with their rate.");
  }
  const { parts, gaps, seconds: counted } = layoutOf(new Uint8Array(await file.arrayBuffer()));
  const silent = gaps.reduce((sum, gap) => sum + gap.seconds, 0);
  const seconds = silent + (counted ?? (file.size > LARGE_BYTES ? await statedSeconds(file) : 0));
  if (seconds > longest) return { mono: new Float32Array(), sampleRate: rate, seconds };

  const context = new OfflineAudioContext(1, 1, rate);
  const pieces = [];
  for (const part of parts) {
    const bytes = parts.length > 1 ? part.slice().buffer : part.buffer; // Decoding takes the buffer away.
    const buffer = await context.decodeAudioData(bytes).catch((cause) => {
      throw new InputError("The file is not sound in a format that this browser knows, or is damaged.", { cause });
    });
    pieces.push(mixed(channelsOf(buffer)));
  }
  const decoded = concatenate(pieces, Float32Array);
  const lacksGaps = silent && decoded.length / rate < seconds - silent / 2; // Some browsers fill them themselves.
  const mono = lacksGaps ? withGaps(decoded, gaps, rate) : decoded;
  return { mono, sampleRate: rate, seconds: mono.length / rate };
}

/** @type {(samples: Samples, gaps: import("./containers/layout.js").Gap[], rate: number) => Samples} */
function withGaps(samples, gaps, rate) {
  const edges = [0, ...gaps.map(({ at }) => Math.round(at * rate))];
  const silences = [...gaps.map(({ seconds }) => Math.round(seconds * rate)), 0];
  const pieces = edges.flatMap((start, at) => [samples.subarray(start, edges[at + 1]), new Float32Array(silences[at])]);
  return concatenate(pieces, Float32Array);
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
const channelsOf = (buffer) => Array.from({ length: buffer.numberOfChannels }, (_, it) => buffer.getChannelData(it));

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
