/** The frames of a video or a camera, for `stream` and `watch`. */

import { InputError } from "./errors.js";
import { hasNoSourceLeft, openNow } from "./sources.js";

/**
 * @typedef {{picture: any, time: number | null, follows: boolean}} Shot
 * `follows` is false at first, and after a seek or a change of source.
 */

/** How long a loaded frame waits for the browser to announce it, before it is taken anyway. */
const CALLBACK_MILLISECONDS = 250;

/**
 * Yields whenever the video shows a new frame. Frames that pass while the caller is busy are dropped, and one that
 * the browser announces late may come twice. It waits through pauses and seeks, and ends with the video, its tracks
 * or the signal.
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
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let fallbackTimer;
  let follows = false;
  /** @type {(events: string[], listener: () => void) => void} */
  const on = (events, listener) => {
    for (const event of events) video.addEventListener(event, listener, { signal: listening.signal });
  };
  const noteFrame = () => {
    clearTimeout(fallbackTimer);
    hasNewFrame = true;
    wake();
  };
  const onFrame = () => {
    frameRequest = video.requestVideoFrameCallback(onFrame);
    noteFrame();
  };
  frameRequest = video.requestVideoFrameCallback(onFrame);
  // No callback comes for a frame that was on its way when we asked, and a paused video shows no other.
  on(["loadeddata", "seeked"], () => {
    clearTimeout(fallbackTimer);
    const wasAnnounced = hasNewFrame || follows; // If `follows` is true, the frame has been yielded already.
    if (!wasAnnounced) fallbackTimer = setTimeout(noteFrame, CALLBACK_MILLISECONDS);
  });
  on(["seeking", "emptied"], () => (follows = false));
  on(["ended", "error", "seeked", "loadeddata"], () => wake());
  signal?.addEventListener("abort", () => wake(), { signal: listening.signal });
  // A track that the page stops itself sends no event.
  const polling = setInterval(() => wake(), 250);
  const hasStreamEnded = () => /** @type {MediaStream | null} */ (video.srcObject)?.active === false;
  try {
    if (isStream && source.active) video.play().catch(() => {});
    while (!signal?.aborted && !hasStreamEnded()) {
      if (await hasNoSourceLeft(video)) throw new InputError("The video has nothing that plays. Check its source.");
      if (video.error) throw new InputError(`The video cannot be played: ${video.error.message}. Check its source.`);
      if (hasNewFrame && !video.seeking && video.readyState >= video.HAVE_CURRENT_DATA) {
        hasNewFrame = false;
        const copy = copies ? await (await openNow(video)).rasterized() : undefined;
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
    clearTimeout(fallbackTimer);
    video.cancelVideoFrameCallback(frameRequest);
    if (isStream) video.srcObject = null;
  }
}
