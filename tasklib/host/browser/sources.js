/** Opening the pictures that a page has, and waiting for an element that still loads. */

import { InputError } from "./errors.js";
import { classOf, Picture } from "./pictures.js";

const DRAWABLE = ["HTMLCanvasElement", "OffscreenCanvas", "ImageBitmap", "VideoFrame"];

const FIRST_FRAME_MILLISECONDS = 10_000;
const CHECKS_OF_A_BLANK_FRAME = 20;

/**
 * Open a picture. One that is ready opens at once, with no promise, so that a canvas or a video
 * can be read as it was at the moment of the call.
 * @param {any} source
 * @returns {Picture | Promise<Picture>}
 */
export function openNow(source) {
  const kind = classOf(source);
  if (kind === "HTMLImageElement") {
    return source.complete ? openImage(source) : arrival(source, "load").then(() => openImage(source));
  }
  if (kind === "HTMLVideoElement") return isLoading(source) ? openLoadingVideo(source) : openVideo(source);
  if (DRAWABLE.includes(kind)) return new Picture(source);
  if (kind === "ImageData") return decode(source);
  throw new InputError(`Expected a picture, got ${kind}. Pass an img, video, canvas, ImageData, Blob or URL.`);
}

/** @param {unknown} source */
export const isFile = (source) =>
  source instanceof Blob || classOf(source) === "ArrayBuffer" || ArrayBuffer.isView(source);

const waitBriefly = () => new Promise((resolve) => setTimeout(resolve, 5));

/** @type {(bitmap: ImageBitmap) => Picture} A picture that closes its bitmap with itself. */
const owning = (bitmap) => new Picture(bitmap, () => bitmap.close());

/**
 * Firefox fits an SVG into a rectangle of another shape, and does not stretch it. So there, what may be one is
 * first drawn at its own size. An element does not tell what it shows.
 * @param {HTMLImageElement} image
 */
function openImage(image) {
  const picture = new Picture(image);
  const mayBeSvg = picture.fitsCanvas && !/\.(jpe?g|png|webp|avif)([?#]|$)/i.test(image.currentSrc);
  if (!navigator.userAgent.includes("Firefox") || !mayBeSvg) return picture;
  picture.checkReadable();
  return owning(picture.whole().canvas.transferToImageBitmap());
}

/** @param {HTMLVideoElement} video */
function isLoading(video) {
  if (video.error || video.readyState >= video.HAVE_CURRENT_DATA) return false;
  if (video.srcObject) return /** @type {MediaStream} */ (video.srcObject).active !== false;
  const hasSource = video.src || video.querySelector("source");
  return hasSource && (video.preload !== "none" || !video.paused);
}

/**
 * Whether all of a video's source elements have failed, in which case it has no error of its own. A video that is
 * about to try them is in the same state for a moment, so the state is read twice.
 * @param {HTMLVideoElement} video
 */
export async function hasNoSourceLeft(video) {
  const hasNone = () => video.networkState === video.NETWORK_NO_SOURCE && !video.src && !!video.querySelector("source");
  if (hasNone()) await waitBriefly();
  return hasNone();
}

/** @param {HTMLVideoElement} video */
async function openLoadingVideo(video) {
  // `arrival` also ends when one source fails, and the video then goes on to its next.
  while (!(await hasNoSourceLeft(video)) && isLoading(video)) {
    await arrival(video, "loadeddata", "seeked", "canplay");
  }
  return openVideo(video);
}

/**
 * @param {HTMLImageElement | HTMLVideoElement} element
 * @param {string[]} loaded the events that say so
 */
async function arrival(element, ...loaded) {
  if ("loading" in element) element.loading = "eager"; // A lazy one may never start.
  const waiting = new AbortController();
  await new Promise((resolve) => {
    for (const event of [...loaded, "error"]) {
      element.addEventListener(event, resolve, { signal: waiting.signal, capture: true });
    }
  });
  waiting.abort();
}

/**
 * Chromium calls a video loaded that has never played, but decodes its first frame only once that is asked for.
 * @param {HTMLVideoElement} video
 */
function openVideo(video) {
  const picture = new Picture(video);
  return video.played.length || !picture.isBlank() ? picture : firstFrame(video, picture).then(() => picture);
}

/** @param {HTMLVideoElement} video */
function hasFrame(video) {
  try {
    new VideoFrame(video).close();
    return true;
  } catch (error) {
    return /** @type {Error} */ (error).name !== "InvalidStateError";
  }
}

/**
 * A frame can be drawn a moment after it is decoded. One that stays blank is really transparent.
 * @type {(video: HTMLVideoElement, picture: Picture) => Promise<void>}
 */
async function firstFrame(video, picture) {
  video.requestVideoFrameCallback?.(() => {}); // Asking starts the decoder. In a hidden tab the callback never comes.
  const deadline = performance.now() + FIRST_FRAME_MILLISECONDS;
  let checks = 0;
  while (picture.isBlank() && checks < CHECKS_OF_A_BLANK_FRAME) {
    if (hasFrame(video)) checks++;
    if (video.error || performance.now() > deadline)
      throw new InputError("The video shows no frame yet. Play it first.");
    await waitBriefly();
  }
}

/** @param {Blob} file */
export async function openSvg(file) {
  if (!globalThis.Image) {
    throw new InputError("It is an SVG, which only a page can draw. Pass an img element that shows it.");
  }
  const image = Object.assign(new Image(), { src: URL.createObjectURL(new Blob([file], { type: "image/svg+xml" })) });
  try {
    await arrival(image, "load");
    return openImage(image);
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

/** @param {Blob | ImageData} source */
export async function decode(source) {
  // Pillow, which reads the pictures that models are trained on, applies no colour profile or gamma either.
  const bitmap = await createImageBitmap(source, { colorSpaceConversion: "none" }).catch((cause) => {
    throw new InputError("It is not a picture, or not in a known format. Use JPEG or PNG.", { cause });
  });
  return owning(bitmap);
}
