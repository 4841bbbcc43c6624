/** Opening a VideoFrame. Only Python does that, so the script tag does without this file. */

import { Picture } from "./pictures.js";
import { owning } from "./sources.js";
import { inRgb } from "./yuv.js";

/**
 * Open a frame that will be drawn several times. It would be converted for each, so here that is done once.
 * @param {VideoFrame} frame
 * @param {(error: Error | undefined, picture?: Picture) => void} done as in `called_back` of javascript.py
 */
export function openFrame(frame, done) {
  converted(frame).then((picture) => done(undefined, picture), done);
}

/** @param {VideoFrame} frame */
async function converted(frame) {
  const { width, height } = new Picture(frame); // This refuses one that is closed or too large.
  const isRgb = /RGB|BGR/.test(frame.format ?? ""); // A bitmap then shares its pixels.
  return isRgb ? owning(await createImageBitmap(frame)) : inRgb(frame, width, height);
}
