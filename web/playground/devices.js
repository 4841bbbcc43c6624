/** The camera and the microphone. At most one stream is open, and only while the state wants it. */

import { make } from "./dom.js";

/** @typedef {"video" | "audio"} Kind */

/** @type {{kind: Kind, asked: Promise<MediaStream>, stream?: MediaStream} | undefined} */
let open;

const NAMES = { video: "webcam", audio: "microphone" };
const SILENCE_MILLISECONDS = 5000;

/** @param {Kind} kind It is closed even if the browser has yet to give it. */
export function close(kind) {
  if (open?.kind !== kind) return;
  open.asked.then(stop, () => {});
  open = undefined;
}

/** @type {(kind: Kind) => Promise<MediaStream | undefined>} It gives none if that was closed meanwhile. */
export async function streamOf(kind) {
  close(kind === "video" ? "audio" : "video");
  open ??= { kind, asked: request(kind) };
  const mine = open;
  mine.stream = await mine.asked;
  return open === mine ? mine.stream : undefined;
}

/** Whether a stream that has ended was lost, and not closed by this page. @param {MediaStream} stream */
export const wasLost = (stream) => open?.stream === stream;

/** @param {Kind} kind */
export const endedError = (kind) => new Error(`The ${NAMES[kind]} has stopped. Check that it is plugged in.`);

/**
 * A camera that another program holds can be live and send nothing. Call what this returns to stop watching.
 * @type {(stream: MediaStream, onSilence: () => void) => () => void}
 */
export function watchFrames(stream, onSilence) {
  const video = make("video", { srcObject: stream, muted: true });
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  function wait() {
    clearTimeout(timer);
    // A hidden page is told of no frames.
    timer = setTimeout(() => (document.hidden ? wait() : onSilence()), SILENCE_MILLISECONDS);
  }
  function onFrame() {
    if (!video.srcObject) return;
    wait();
    video.requestVideoFrameCallback(onFrame);
  }
  onFrame();
  video.play().catch(() => {});
  return () => {
    clearTimeout(timer);
    video.srcObject = null;
  };
}

/** @param {Kind} kind */
async function request(kind) {
  try {
    return await navigator.mediaDevices.getUserMedia({ [kind]: true });
  } catch (cause) {
    const reason = navigator.mediaDevices ? /** @type {Error} */ (cause).message : "this page is not on HTTPS";
    throw new Error(`The ${NAMES[kind]} cannot be used (${reason}). Allow it, or upload a file.`, { cause });
  }
}

/** @param {MediaStream} stream */
function stop(stream) {
  for (const track of stream.getTracks()) track.stop();
}
