/** Splitting MP3, raw AAC and Ogg files where two recordings were joined. Such files may simply be concatenated. */

/**
 * @import {Bytes} from "./layout.js"
 * @typedef {{length: number, seconds: number, form: string}} Frame `form` tells its rate and channels
 */

const MP3_RATES = [44100, 48000, 32000];
const MPEG1_KILOBITS = [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const MPEG2_KILOBITS = [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
const AAC_RATES = [96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000, 7350];

/** @type {(file: Bytes) => {parts: Bytes[], seconds?: number}} */
export function joinedParts(file) {
  const { starts, seconds } = hasText(file, 0, "OggS") ? oggStreams(file) : frameRuns(file);
  const edges = [0, ...starts.slice(1)];
  return { parts: edges.map((start, index) => file.subarray(start, edges[index + 1])), seconds };
}

/** @type {(file: Bytes, at: number, text: string) => boolean} */
const hasText = (file, at, text) => [...text].every((letter, index) => file[at + index] === letter.charCodeAt(0));

/** @param {Bytes} file */
function oggStreams(file) {
  const starts = [];
  let wasFirstPage = false;
  for (let at = 0; hasText(file, at, "OggS"); ) {
    const isFirstPage = Boolean(file[at + 5] & 2); // Streams that play together have theirs side by side.
    if (isFirstPage && !wasFirstPage) starts.push(at);
    wasFirstPage = isFirstPage;
    at += file.subarray(at + 27, at + 27 + file[at + 26]).reduce((sum, size) => sum + size + 1, 27);
  }
  return { starts, seconds: undefined };
}

/** A run ends where the form changes, or where anything else stands between two frames. @param {Bytes} file */
function frameRuns(file) {
  const starts = [];
  let [at, seconds, form] = [0, 0, ""];
  while (at < file.length) {
    const frame = frameAt(file, at);
    if (frame && (frame.form === form || opensRun(file, at, frame.form))) {
      if (frame.form !== form) starts.push(at);
      [at, seconds, form] = [at + frame.length, seconds + frame.seconds, frame.form];
    } else if (file[at] === 0x49 && hasText(file, at, "ID3")) {
      [at, form] = [at + 10 + file.subarray(at + 6, at + 10).reduce((size, it) => size * 128 + (it & 127), 0), ""];
    } else if (starts.length) {
      [at, form] = [at + 1, ""];
    } else {
      break; // It is of another format.
    }
  }
  return { starts, seconds: seconds || undefined };
}

/** Any bytes can look like one header, but hardly like four in a row. @type {(file: Bytes, at: number, form: string) => boolean} */
function opensRun(file, at, form) {
  for (let count = 0; count < 4; count++) {
    const frame = frameAt(file, at);
    if (frame?.form !== form) return false;
    at += frame.length;
  }
  return true;
}

/** @type {(file: Bytes, at: number) => Frame | undefined} */
function frameAt(file, at) {
  if (file[at] !== 0xff) return undefined;
  const [second, third, fourth, fifth, sixth, seventh] = file.subarray(at + 1, at + 7);
  let frame;
  if ((second & 0xf6) === 0xf0) {
    const rate = AAC_RATES[(third >> 2) & 15];
    const length = ((fourth & 3) << 11) | (fifth << 3) | (sixth >> 5);
    frame = { length, seconds: (1024 * ((seventh & 3) + 1)) / rate, form: `AAC ${rate} ${third & 1} ${fourth >> 6}` };
  } else if ((second & 0xe6) === 0xe2) {
    const slowness = [4, Number.NaN, 2, 1][(second >> 3) & 3]; // MPEG 2.5, none, 2 and 1.
    const rate = MP3_RATES[(third >> 2) & 3] / slowness;
    const [samples, kilobits] = slowness === 1 ? [1152, MPEG1_KILOBITS] : [576, MPEG2_KILOBITS];
    const length = Math.floor((125 * samples * kilobits[third >> 4]) / rate) + ((third >> 1) & 1);
    frame = { length, seconds: samples / rate, form: `MP3 ${rate} ${fourth >> 6 === 3}` };
  }
  return frame && frame.length > 7 && frame.seconds > 0 ? frame : undefined;
}
