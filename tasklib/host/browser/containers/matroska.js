/** The default audio track of a WebM or Matroska file. */

/** @import {Bytes, Track} from "./layout.js" */

const HEADER = 0x1a45dfa3;
const [SEGMENT, INFO, TRACKS, TRACK, CLUSTER, GROUP] = [0x18538067, 0x1549a966, 0x1654ae6b, 0xae, 0x1f43b675, 0xa0];
const [TIMESTAMP_SCALE, NUMBER, TYPE, IS_DEFAULT, TIMESTAMP] = [0x2ad7b1, 0xd7, 0x83, 0x88, 0xe7];
const BLOCKS = [0xa1, 0xa3];
const [AUDIO, CONTROL] = [2, 0x20];

/** @type {(file: Bytes) => Track | undefined} */
export function matroskaTrack(file) {
  const view = new DataView(file.buffer);
  if (view.getUint32(0) !== HEADER) return undefined;
  let at = 0;
  const integer = (/** @type {number} */ length) =>
    file.subarray(at, at + length).reduce((sum, it) => sum * 256 + it, 0);

  /** The zeros before a number's first set bit tell its length. An id keeps that bit. */
  function next(isId = false) {
    const length = Math.clz32(file[at]) - 23;
    let value = isId ? file[at] : file[at] & (0xff >> length);
    for (const byte of file.subarray(at + 1, at + length)) value = value * 256 + byte;
    at += length;
    return value;
  }

  /** @type {{number?: number, type?: number, typeAt: number, isDefault: boolean, times: number[]}[]} */
  const tracks = [];
  let [tickSeconds, clusterTime, first] = [0.001, 0, Infinity];
  while (at < file.length - 4) {
    const [id, size, track] = [next(true), next(), tracks.at(-1)];
    if (id === TRACK) tracks.push({ typeAt: 0, isDefault: true, times: [] });
    // These are entered. A live recording does not give their sizes.
    if ([SEGMENT, INFO, TRACKS, TRACK, CLUSTER, GROUP].includes(id)) continue;
    const end = at + size;
    if (id === TIMESTAMP_SCALE) tickSeconds = integer(size) / 1e9;
    if (id === TIMESTAMP) clusterTime = integer(size);
    if (track && id === NUMBER) track.number = integer(size);
    if (track && id === TYPE) Object.assign(track, { type: integer(size), typeAt: end - 1 });
    if (track && id === IS_DEFAULT) track.isDefault = integer(size) > 0;
    if (BLOCKS.includes(id) && end <= file.length) {
      const number = next();
      const time = (clusterTime + view.getInt16(at)) * tickSeconds;
      first = Math.min(first, time);
      tracks.find((it) => it.number === number)?.times.push(time);
    }
    at = end;
  }

  const sounds = tracks.filter(({ type }) => type === AUDIO);
  const chosen = sounds.find(({ isDefault }) => isDefault) ?? sounds[0];
  if (!chosen?.times.length) return undefined;
  for (const track of sounds) if (track !== chosen) file[track.typeAt] = CONTROL;
  const { times } = chosen;
  return { start: times[0] - first, steps: times.slice(1).map((time, index) => [1, time - times[index]]) };
}
