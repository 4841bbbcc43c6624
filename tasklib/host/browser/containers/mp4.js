/** The default audio track of an MP4 or QuickTime file. */

/**
 * @import {Bytes, Track} from "./layout.js"
 * @typedef {{type: string, typeAt: number, start: number, end: number}} Box `start` is that of its content
 */

/** @type {(file: Bytes) => Track | undefined} */
export function mp4Track(file) {
  const view = new DataView(file.buffer);
  const nameAt = (/** @type {number} */ at) => String.fromCharCode(...file.subarray(at, at + 4));
  if (!["ftyp", "moov", "mdat", "wide", "free"].includes(nameAt(4))) return undefined;

  /** @type {(parent: {start: number, end: number}, path: string) => Box[]} */
  function find({ start, end }, path) {
    const [wanted, ...rest] = path.split("/");
    const found = [];
    for (let at = start, size = 8; at + 8 <= end && size >= 8; at += size) {
      const isLarge = view.getUint32(at) === 1;
      size = isLarge ? Number(view.getBigUint64(at + 8)) : view.getUint32(at) || end - at;
      const box = { type: nameAt(at + 4), typeAt: at + 4, start: at + (isLarge ? 16 : 8), end: at + size };
      if (box.type === wanted) found.push(...(rest.length ? find(box, rest.join("/")) : [box]));
    }
    return found;
  }

  /** A header of version 1 has its two dates in 64 bits. @param {Box} header */
  const timescaleOf = (header) => view.getUint32(header.start + (file[header.start] ? 20 : 12));

  /** An edit whose media time is -1 plays nothing. @param {Box} track */
  function delayOf(track) {
    const [edits] = find(track, "edts/elst");
    if (!edits || !view.getUint32(edits.start + 4)) return 0;
    const lengthAt = edits.start + (file[edits.start] ? 12 : 8);
    return view.getInt32(lengthAt + 4) === -1 ? view.getUint32(lengthAt) / timescaleOf(header) : 0;
  }

  const [movie] = find({ start: 0, end: file.length }, "moov");
  const [header] = movie ? find(movie, "mvhd") : [];
  if (!header) return undefined;
  const tracks = find(movie, "trak");
  const ofKind = (/** @type {string} */ kind) =>
    tracks.filter((track) => find(track, "mdia/hdlr").some(({ start }) => nameAt(start + 8) === kind));
  const sounds = ofKind("soun");
  const chosen = sounds.find((track) => find(track, "tkhd").some(({ start }) => file[start + 3] & 1)) ?? sounds[0];
  const [media, table] = ["mdia/mdhd", "mdia/minf/stbl/stts"].map((path) => chosen && find(chosen, path)[0]);
  if (!media || !table) return undefined;

  /** @type {Track["steps"]} */
  const steps = [];
  for (let at = table.start + 8; at + 8 <= table.end; at += 8) {
    steps.push([view.getUint32(at), view.getUint32(at + 4) / timescaleOf(media)]);
  }
  const start = delayOf(chosen) - Math.min(...[...sounds, ...ofKind("vide")].map(delayOf));
  for (const track of sounds) if (track !== chosen) file.set(new TextEncoder().encode("free"), track.typeAt);
  return { start, steps };
}
