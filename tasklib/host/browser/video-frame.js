/** Opening a VideoFrame. Only Python does that, so the script tag does without this file. */

import { canvas, Picture } from "./pictures.js";
import { RgbPixels } from "./rgb.js";
import { sampled } from "./sampling.js";
import { YuvPixels } from "./yuv.js";

/**
 * @typedef {VideoFrame & {rotation?: number, flip?: boolean}} Frame
 *
 * @typedef {object} Copy a frame's bytes
 * @property {VideoPixelFormat | null} format
 * @property {VideoColorSpace} colorSpace
 * @property {number} width
 * @property {number} height
 * @property {Uint8Array<ArrayBuffer>} bytes
 * @property {PlaneLayout[]} planes
 */

const OPAQUE_YUV = ["I420", "I422", "I444", "NV12"];

/**
 * What frames that were closed have left. New memory would cost more than filling it does.
 * @type {{bytes?: Uint8Array<ArrayBuffer>, context?: OffscreenCanvasRenderingContext2D}}
 */
const spare = {};

/**
 * @param {Frame} frame It stays the caller's.
 * @param {(error: Error | undefined, picture?: Picture) => void} done as in `called_back` of javascript.py
 */
export function openFrame(frame, done) {
  opened(frame).then((picture) => done(undefined, picture), done);
}

/** @param {Frame} frame */
async function opened(frame) {
  new Picture(frame); // This refuses one that is closed or too large.
  const isRgb = /RGB|BGR/.test(frame.format ?? ""); // A bitmap then shares its pixels.
  const copying = copied(frame).catch(() => undefined); // One that cannot be copied may still be drawn.
  const [pixels, source] = await Promise.all([copying, isRgb ? createImageBitmap(frame) : frame.clone()]);
  return new FramePicture(source, pixels);
}

/** @param {Frame} frame */
async function copied(frame) {
  if (!isShownAsStored(frame)) return undefined;
  if (YuvPixels.canRead(frame)) return new YuvPixels(await copyOf(frame));
  if (RgbPixels.canRead(frame)) return new RgbPixels(await copyOf(frame));
  return canBeConverted(frame) ? new RgbPixels(await copyOf(frame, { format: "RGBA" })) : undefined;
}

/** @type {(frame: Frame, options?: VideoFrameCopyToOptions) => Promise<Copy>} */
async function copyOf(frame, options) {
  const { format, colorSpace, displayWidth: width, displayHeight: height } = frame;
  const bytes = takeBytes(frame.allocationSize(options));
  const planes = await frame.copyTo(bytes, options);
  return { format: options?.format ?? format, colorSpace, width, height, bytes, planes };
}

/** A frame as it is shown. It must be closed only once. */
export class FramePicture extends Picture {
  /** @type {OffscreenCanvasRenderingContext2D | undefined} */
  #context;

  /**
   * @param {ImageBitmap | VideoFrame} source which is closed with the picture
   * @param {RgbPixels | YuvPixels} [pixels] a copy of its bytes, if crops can be cut straight from them
   */
  constructor(source, pixels) {
    super(source, () => {
      source.close();
      spare.bytes = pixels?.bytes ?? spare.bytes;
      spare.context = this.#context ?? spare.context;
    });
    this.pixels = pixels;
  }

  /**
   * It may give RGB in place of RGBA.
   * @param {Parameters<Picture["resample"]>} sampling
   */
  resample(...sampling) {
    const [left, top, width, height, toWidth, toHeight, smoothing] = sampling;
    if (this.pixels && this.source instanceof VideoFrame && smoothing === "none") {
      const rgb = sampled(this.pixels, [width / toWidth, 0, left, 0, height / toHeight, top], [toWidth, toHeight]);
      if (rgb) return rgb;
    }
    this.prepareToDraw();
    return super.resample(...sampling);
  }

  /** YUV would be converted each time that it is drawn, so here that is done once. */
  prepareToDraw() {
    if (!(this.source instanceof VideoFrame && this.fitsCanvas)) return;
    this.#context = takeCanvas(this.width, this.height);
    this.#context.drawImage(this.source, 0, 0, this.width, this.height);
    this.source = this.#context.canvas;
  }
}

/**
 * A copy neither turns nor stretches. An older browser does not tell of a rotation.
 * @param {Frame} frame
 */
function isShownAsStored({ rotation, flip, visibleRect, displayWidth, displayHeight }) {
  return rotation === 0 && !flip && visibleRect?.width === displayWidth && visibleRect.height === displayHeight;
}

/**
 * Converting takes a third as long as drawing. An older browser ignores the format that it is asked for.
 * @param {Frame} frame
 */
function canBeConverted(frame) {
  if (!OPAQUE_YUV.includes(frame.format ?? "")) return false;
  return frame.allocationSize({ format: "RGBA" }) === 4 * frame.displayWidth * frame.displayHeight;
}

/** @param {number} length */
function takeBytes(length) {
  const { bytes } = spare;
  spare.bytes = undefined;
  return bytes?.length === length ? bytes : new Uint8Array(length);
}

/** @type {(width: number, height: number) => OffscreenCanvasRenderingContext2D} */
function takeCanvas(width, height) {
  const { context } = spare;
  spare.context = undefined;
  if (context?.canvas.width !== width || context.canvas.height !== height) return canvas(width, height);
  context.clearRect(0, 0, width, height);
  return context;
}
