/**
 * What `decodeAudioData` leaves out. It takes a file's first audio track and not its default one, drops the silence
 * before and between its packets, and stops without a word where two recordings were joined.
 */

import { joinedParts } from "./joined.js";
import { matroskaTrack } from "./matroska.js";
import { mp4Track } from "./mp4.js";

/**
 * @typedef {Uint8Array<ArrayBuffer>} Bytes
 * @typedef {{start: number, steps: [count: number, seconds: number][]}} Track
 *   when its first packet plays, and the runs of equal steps from each packet to the next
 * @typedef {{at: number, seconds: number}} Gap `at` is a time in the sound as it is decoded, without its gaps
 * @typedef {{parts: Bytes[], gaps: Gap[], seconds?: number}} Layout
 *   the files to decode one after the other, and how long they are without their gaps, if that is known
 */

const SHORTEST_GAP = 0.1; // As in native/sound.py.

/**
 * @param {Bytes} file It is changed, so that its other audio tracks are hidden.
 * @returns {Layout}
 */
export function layoutOf(file) {
  try {
    const track = mp4Track(file) ?? matroskaTrack(file);
    return track ? { parts: [file], ...gapsOf(track) } : { gaps: [], ...joinedParts(file) };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { parts: [file], gaps: [] }; // It points beyond its end. The browser may still read it, or will say no.
  }
}

/** @param {Track} track */
function gapsOf({ start, steps }) {
  const usual = median(steps);
  const gaps = start > SHORTEST_GAP ? [{ at: 0, seconds: start }] : [];
  let at = 0;
  for (const [count, seconds] of steps) {
    const isGap = seconds > usual + SHORTEST_GAP;
    at += count * (isGap ? usual : seconds);
    if (isGap) gaps.push({ at, seconds: count * (seconds - usual) });
  }
  return { gaps, seconds: at || undefined };
}

/** @param {Track["steps"]} steps */
function median(steps) {
  let left = steps.reduce((sum, [count]) => sum + count, 0) / 2;
  for (const [count, seconds] of steps.toSorted((one, other) => one[1] - other[1])) {
    left -= count;
    if (left <= 0) return seconds;
  }
  return 0;
}
