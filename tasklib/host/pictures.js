/** Pixels from anything that a browser can draw. */

import { InputError } from "./errors.js";

const MAX_PIXELS = 80_000_000; // As in interface.py.

/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let scratch;

export class Picture {
  /**
   * @param {CanvasImageSource} source
   * @param {() => void} [close] frees what was made in order to open it
   */
  constructor(source, close = () => {}) {
    // An element's `width` is its size on the page; these are its own pixels.
    const any = /** @type {any} */ (source);
    /** @type {number} */
    this.width = any.naturalWidth ?? any.videoWidth ?? any.displayWidth ?? any.width;
    /** @type {number} */
    this.height = any.naturalHeight ?? any.videoHeight ?? any.displayHeight ?? any.height;
    this.source = source;
    this.close = close;
    if (!this.width || !this.height) {
      throw new InputError("The picture has no pixels: it is broken, closed or of size zero. Check its source.");
    }
    if (this.width * this.height > MAX_PIXELS) {
      close();
      const size = `${this.width}x${this.height}`;
      throw new InputError(`The picture is ${size}, and must have 1 to 80,000,000 pixels. Scale it first.`);
    }
  }

  /**
   * Scale a region, over white.
   * @param {[...region: number[], toWidth: number, toHeight: number, smoothing: string]} sampling
   */
  resample(...sampling) {
    const [left, top, width, height, toWidth, toHeight] = /** @type {number[]} */ (sampling);
    if (scratch?.canvas.width !== toWidth || scratch.canvas.height !== toHeight) scratch = canvas(toWidth, toHeight);
    scratch.imageSmoothingQuality = sampling[6] === "none" ? "low" : "high";
    scratch.fillStyle = "white";
    scratch.fillRect(0, 0, toWidth, toHeight);
    return this.#draw(scratch, left, top, width, height);
  }

  /** Every pixel, with its transparency. */
  rgba() {
    return this.#draw(canvas(this.width, this.height), 0, 0, this.width, this.height);
  }

  /**
   * @param {OffscreenCanvasRenderingContext2D} context
   * @param {[left: number, top: number, width: number, height: number]} region
   */
  #draw(context, ...region) {
    const { width, height } = context.canvas;
    try {
      context.drawImage(this.source, ...region, 0, 0, width, height);
      return context.getImageData(0, 0, width, height).data;
    } catch (cause) {
      scratch = undefined; // A canvas that was tainted once stays so.
      const { name, message } = /** @type {Error} */ (cause);
      throw new InputError(name === "SecurityError" ? TAINTED : `The picture cannot be drawn: ${message}`);
    }
  }

  /** A copy that can cross to a worker. */
  bitmap() {
    if (classOf(this.source) !== "HTMLVideoElement") return createImageBitmap(this.source);
    // Chromium can fail to make a bitmap straight from a camera's first frames.
    const context = canvas(this.width, this.height);
    context.drawImage(this.source, 0, 0, this.width, this.height);
    return context.canvas.transferToImageBitmap();
  }

  /** Throw if the browser withholds the pixels. */
  checkReadable() {
    this.#draw(canvas(1, 1), 0, 0, 1, 1);
  }
}

/** @type {(width: number, height: number) => OffscreenCanvasRenderingContext2D} */
const canvas = (width, height) =>
  /** @type {any} */ (new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true }));

const TAINTED =
  "The picture comes from another origin, so the browser hides its pixels. " +
  'Set crossorigin="anonymous" on the element, and serve the file with CORS headers.';

const DRAWABLE = [
  "HTMLImageElement",
  "HTMLVideoElement",
  "HTMLCanvasElement",
  "OffscreenCanvas",
  "ImageBitmap",
  "VideoFrame",
];

/**
 * A value's class by name, which also holds for another frame's objects and where the class is absent.
 * @param {unknown} value
 */
export const classOf = (value) => Object.prototype.toString.call(value).slice(8, -1);

/**
 * Open a picture. One that is ready opens at once, with no promise, so that a canvas or a video
 * can be read as it was at the moment of the call.
 * @param {any} source
 * @returns {Picture | Promise<Picture>}
 */
export function openNow(source) {
  const kind = classOf(source);
  if (kind === "HTMLImageElement" && !source.complete) return arrival(source, "load");
  if (kind === "HTMLVideoElement" && source.readyState < source.HAVE_CURRENT_DATA && isLoading(source)) {
    return arrival(source, "loadeddata");
  }
  if (DRAWABLE.includes(kind)) return new Picture(source);
  if (kind === "ImageData" || source instanceof Blob) return decode(source);
  if (kind === "ArrayBuffer" || ArrayBuffer.isView(source)) return decode(new Blob([source]));
  throw new InputError(`Expected a picture, got ${kind}. Pass an img, video, canvas, ImageData, Blob or URL.`);
}

/** @param {unknown} source */
export const open = async (source) => openNow(source);

/** @param {HTMLVideoElement} video */
function isLoading(video) {
  if (video.error) return false;
  if (video.srcObject) return /** @type {MediaStream} */ (video.srcObject).active !== false;
  // One whose sources have all failed has no error of its own, and says no more.
  if (video.networkState === video.NETWORK_NO_SOURCE && video.currentSrc) return false;
  const hasSource = video.src || video.querySelector("source");
  return hasSource && (video.preload !== "none" || !video.paused);
}

/**
 * @param {HTMLImageElement | HTMLVideoElement} element
 * @param {string} loaded the event that says so
 */
async function arrival(element, loaded) {
  if ("loading" in element) element.loading = "eager"; // A lazy one may never start.
  const waiting = new AbortController();
  await new Promise((resolve) => {
    for (const event of [loaded, "seeked", "error"]) {
      element.addEventListener(event, resolve, { signal: waiting.signal, capture: true });
    }
  });
  waiting.abort();
  return new Picture(element);
}

/** @param {Blob | ImageData} source */
async function decode(source) {
  // Pillow, which reads the pictures that models are trained on, applies no colour profile or gamma either.
  const bitmap = await createImageBitmap(source, { colorSpaceConversion: "none" }).catch((cause) => {
    throw new InputError("It is not a picture, or not in a known format. Use JPEG or PNG.", { cause });
  });
  return new Picture(bitmap, () => bitmap.close());
}
