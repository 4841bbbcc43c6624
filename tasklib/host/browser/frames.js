/** The frames of a video or a camera, for `stream` and `watch`. */

import { InputError } from "./errors.js";
import { Picture } from "./pictures.js";

/** @typedef {{picture: any, time: number | null, follows: boolean}} Shot `follows` is false after a seek */

/**
 * Yields whenever the video shows a frame that has not been yielded. Frames that pass while the caller
 * is busy are dropped. It waits through pauses and seeks, and ends with the video, its tracks or the signal.
 * @param {HTMLVideoElement | MediaStream} source
 * @param {AbortSignal} [signal]
 * @param {boolean} [copies] whether each picture is a bitmap, which lasts until the next, and not the video itself
 * @returns {AsyncGenerator<Shot>}
 */
export async function* frames(source, signal, copies) {
  const isStream = source instanceof MediaStream;
  const video = isStream ? Object.assign(document.createElement("video"), { srcObject: source, muted: true }) : source;
  const listening = new AbortController();
  let hasNewFrame = video.readyState >= video.HAVE_CURRENT_DATA;
  let wake = () => {};
  let frameRequest = 0;
  let follows = true;
  video.addEventListener("seeking", () => (follows = false), { signal: listening.signal });
  const onFrame = () => {
    frameRequest = video.requestVideoFrameCallback(onFrame);
    hasNewFrame = true;
    wake();
  };
  frameRequest = video.requestVideoFrameCallback(onFrame);
  for (const event of ["ended", "error", "seeked", "loadeddata"]) {
    video.addEventListener(event, () => wake(), { signal: listening.signal });
  }
  signal?.addEventListener("abort", () => wake(), { signal: listening.signal });
  // A track that the page stops itself sends no event.
  const polling = setInterval(() => wake(), 250);
  const hasStreamEnded = () => /** @type {MediaStream | null} */ (video.srcObject)?.active === false;
  try {
    if (isStream && source.active) video.play().catch(() => {});
    while (!signal?.aborted && !hasStreamEnded()) {
      if (video.error) throw new InputError(`The video cannot be played: ${video.error.message}. Check its source.`);
      if (hasNewFrame && !video.seeking && video.readyState >= video.HAVE_CURRENT_DATA) {
        hasNewFrame = false;
        const copy = copies ? new Picture(video).rasterized() : undefined;
        const shot = { picture: copy ?? video, time: video.currentTime, follows };
        follows = true;
        try {
          yield shot;
        } finally {
          copy?.close();
        }
      } else if (video.ended) {
        return;
      } else {
        await new Promise((resolve) => {
          wake = () => resolve(undefined);
        });
      }
    }
  } finally {
    listening.abort();
    clearInterval(polling);
    video.cancelVideoFrameCallback(frameRequest);
    if (isStream) video.srcObject = null;
  }
}
