/** Converting the frames of cameras and videos, which come as YUV, to RGB. */

import { canvas, Picture } from "./pictures.js";

const OPAQUE_FORMATS = ["I420", "I422", "I444", "NV12"];

/**
 * What the last frame that was closed had. New memory would cost more than the conversion does.
 * @type {{context: OffscreenCanvasRenderingContext2D, pixels: ImageData} | undefined}
 */
let spare;

/**
 * Return a picture of the frame as it is shown. It must be closed only once.
 * @type {(frame: VideoFrame, width: number, height: number) => Promise<Picture>}
 */
export async function inRgb(frame, width, height) {
  const memory = takeMemory(width, height);
  const { context, pixels } = memory;
  if (canBeCopied(frame, pixels)) {
    await frame.copyTo(pixels.data, { format: "RGBA" });
    context.putImageData(pixels, 0, 0);
  } else {
    context.clearRect(0, 0, width, height);
    context.drawImage(frame, 0, 0, width, height);
  }
  return new Picture(context.canvas, () => (spare = memory));
}

/** @type {(width: number, height: number) => NonNullable<typeof spare>} */
function takeMemory(width, height) {
  const taken = spare;
  spare = undefined;
  if (taken?.pixels.width === width && taken.pixels.height === height) return taken;
  return { context: canvas(width, height), pixels: new ImageData(width, height) };
}

/**
 * Copying takes half as long as drawing, but neither turns nor stretches. An older browser does not tell of a
 * rotation, or ignores the format that it is asked for.
 * @type {(frame: VideoFrame & {rotation?: number, flip?: boolean}, pixels: ImageData) => boolean}
 */
function canBeCopied(frame, pixels) {
  if (frame.rotation !== 0 || frame.flip || !OPAQUE_FORMATS.includes(frame.format ?? "")) return false;
  return frame.visibleRect?.width === pixels.width && frame.allocationSize({ format: "RGBA" }) === pixels.data.length;
}
