/** The camera and the microphone. At most one stream is open, and only while the state wants it. */

/** @type {{kind: "video" | "audio", stream: Promise<MediaStream>} | undefined} */
let open;

const NAMES = { video: "webcam", audio: "microphone" };

/** @param {"video" | "audio"} [wanted] Any other is closed, also one that the browser has yet to give. */
export function keepOnly(wanted) {
  if (!open || open.kind === wanted) return;
  open.stream.then(stop, () => {});
  open = undefined;
}

/** @param {"video" | "audio"} kind */
export async function streamOf(kind) {
  keepOnly(kind);
  open ??= { kind, stream: request(kind) };
  return open.stream;
}

/** @param {"video" | "audio"} kind */
export const endedError = (kind) => new Error(`The ${NAMES[kind]} has stopped. Check that it is plugged in.`);

/** @param {"video" | "audio"} kind */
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
