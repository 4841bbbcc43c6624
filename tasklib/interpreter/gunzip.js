/** Undoing gzip. A browser does that on the calling thread, so a large file gets a thread of its own. */

import { workerAddress } from "../host/browser/scripts.js";

export const HELPER = "tasklib: gunzip";

/** A worker that is killed or collected sends no event, so it is waited for only this long. */
const HELPER_MILLISECONDS = 3000;

/**
 * A gzip file ends in its content's length, so each piece can go straight to its place.
 * @param {Uint8Array<ArrayBuffer>} gzipped
 */
export async function gunzip(gzipped) {
  const content = new Uint8Array(new DataView(gzipped.slice(-4).buffer).getUint32(0, true));
  const { readable, writable } = new DecompressionStream("gzip");
  const writer = writable.getWriter();
  Promise.allSettled([writer.write(gzipped), writer.close()]); // The reader is told of any failure.
  const reader = readable.getReader();
  let offset = 0;
  for (;;) {
    const { value: piece } = await reader.read();
    if (!piece) return content;
    content.set(piece, offset);
    offset += piece.length;
  }
}

/** What the helper does. It is a worker that runs the same bundle as this thread, under another name. */
export function serveAsHelper() {
  self.onmessage = ({ data }) =>
    gunzip(data).then(
      (content) => postMessage(content, { transfer: [content.buffer] }),
      () => postMessage(null),
    );
}

/**
 * The helper starts while the file downloads. Where a page may start no worker, this thread does the work.
 * @param {Promise<Uint8Array<ArrayBuffer>>} download
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function gunzipInWorker(download) {
  const url = await workerAddress(import.meta.url);
  /** @type {Worker | undefined} */
  let helper;
  const answer = new Promise((resolve) => {
    helper = new Worker(url, { type: "module", name: HELPER });
    helper.onmessage = ({ data }) => resolve(data);
    helper.onerror = (event) => resolve(event.preventDefault());
  }).catch(() => undefined);
  try {
    const gzipped = await download;
    helper?.postMessage(gzipped);
    const silence = new Promise((resolve) => setTimeout(resolve, HELPER_MILLISECONDS));
    return (await Promise.race([answer, silence])) ?? (await gunzip(gzipped));
  } finally {
    helper?.terminate();
  }
}
