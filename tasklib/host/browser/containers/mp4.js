/** The default audio track of an MP4 or QuickTime file. */

/**
 * @import {Bytes, Track} from "./layout.js"
 * @typedef {{type: string, typeAt: number, start: number, end: number}} Box `start` is that of its content
 */

/** @param {number} flags */
const bitCount = (flags) => flags.toString(2).replaceAll("0", "").length;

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

  /** A header's timescale, or a track's id. Version 1 has the two dates in 64 bits. @param {Box} header */
  const fieldAfterDates = (header) => view.getUint32(header.start + (file[header.start] ? 20 : 12));

  /** An edit whose media time is -1 plays nothing. @param {Box} track */
  function delayOf(track) {
    const [edits] = find(track, "edts/elst");
    if (!edits || !view.getUint32(edits.start + 4)) return 0;
    const lengthAt = edits.start + (file[edits.start] ? 12 : 8);
    return view.getInt32(lengthAt + 4) === -1 ? view.getUint32(lengthAt) / fieldAfterDates(header) : 0;
  }

  /** When each of a track's packets in fragments is decoded, in the track's own ticks. @param {Box} track */
  function fragmentTimes(track) {
    const id = find(track, "tkhd").map(fieldAfterDates)[0];
    const defaults = find(movie, "mvex/trex").find(({ start }) => view.getUint32(start + 4) === id);
    const times = [];
    let time = 0;
    for (const fragment of find(whole, "moof/traf")) {
      const [[head], [base]] = [find(fragment, "tfhd"), find(fragment, "tfdt")];
      if (!head || !defaults || view.getUint32(head.start + 4) !== id) continue;
      if (base) time = file[base.start] ? Number(view.getBigUint64(base.start + 4)) : view.getUint32(base.start + 4);
      // Each set flag adds a field. Before the usual duration come an offset of 8 bytes and an index of 4.
      const has = file[head.start + 3];
      const usual = view.getUint32(has & 8 ? head.start + 8 + 8 * (has & 1) + 2 * (has & 2) : defaults.start + 12);
      for (const { start } of find(fragment, "trun")) {
        const [ofRun, ofPacket] = [file[start + 3], file[start + 2]];
        const [first, stride] = [start + 8 + 4 * bitCount(ofRun & 5), 4 * bitCount(ofPacket & 15)];
        const count = Math.min(view.getUint32(start + 4), file.length / 4 - times.length); // A damaged one may be huge.
        for (let index = 0; index < count; index++) {
          times.push(time);
          time += ofPacket & 1 ? view.getUint32(first + index * stride) : usual;
        }
      }
    }
    return times;
  }

  /** @param {Box} track */
  const startOf = (track) =>
    delayOf(track) + (fragmentTimes(track)[0] ?? 0) / (find(track, "mdia/mdhd").map(fieldAfterDates)[0] ?? 1);

  const whole = { start: 0, end: file.length };
  const [movie] = find(whole, "moov");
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
    steps.push([view.getUint32(at), view.getUint32(at + 4) / fieldAfterDates(media)]);
  }
  const times = fragmentTimes(chosen);
  for (let at = 1; at < times.length; at++) steps.push([1, (times[at] - times[at - 1]) / fieldAfterDates(media)]);
  const start = startOf(chosen) - Math.min(...[...sounds, ...ofKind("vide")].map(startOf));
  for (const track of sounds) if (track !== chosen) file.set(new TextEncoder().encode("free"), track.typeAt);
  return { start, steps };
}
