/** Cutting a turned crop out of a frame's own bytes, which takes half as long as drawing it. */

/**
 * @import {Size} from "./pictures.js"
 * @typedef {[a: number, b: number, c: number, d: number, e: number, f: number]} Affine as in geometry.py
 * @typedef {{x: number, y: number, xStep: number, yStep: number}} Line in 65,536ths of a pixel. A pixel's centre
 *   is at its index.
 * @typedef {(line: Line, to: Uint8ClampedArray, start: number, end: number) => boolean} Sample writes one row.
 *   rgb.js and yuv.js each have their own loop, because a shared one with a call for each pixel is slower.
 * @typedef {{width: number, height: number, sample: Sample}} Pixels
 */

/** In pixels. A line's places must fit in 32 bits. */
const FARTHEST = 32_000;

let scratch = new Uint8ClampedArray();

/**
 * Return RGB in an array that the next call reuses. Return nothing if the crop must be drawn on a canvas instead,
 * because it reaches too far or has pixels that are not opaque.
 * @type {(pixels: Pixels, toPicture: Affine, size: Size) => Uint8ClampedArray<ArrayBuffer> | undefined}
 */
export function sampled(pixels, [a, b, c, d, e, f], [width, height]) {
  const reach = Math.hypot(a, d) * width + Math.hypot(b, e) * height + Math.hypot(c, f);
  if (Math.max(reach, pixels.width, pixels.height) > FARTHEST) return undefined;
  const rowLength = 3 * width;
  if (scratch.length < rowLength * height) scratch = new Uint8ClampedArray(rowLength * height);
  for (let row = 0; row < height; row++) {
    const x = a * 0.5 + b * (row + 0.5) + c - 0.5;
    const y = d * 0.5 + e * (row + 0.5) + f - 0.5;
    const line = { x: fixedPoint(x), y: fixedPoint(y), xStep: fixedPoint(a), yStep: fixedPoint(d) };
    if (!pixels.sample(line, scratch, row * rowLength, (row + 1) * rowLength)) return undefined;
  }
  return scratch.subarray(0, rowLength * height);
}

/**
 * Sampling with floats instead makes face landmarks take a tenth longer for each frame.
 * @param {number} pixels
 */
const fixedPoint = (pixels) => Math.round(pixels * 65536) | 0;

/**
 * Round one of a line's places to 256ths of a pixel. One beyond the picture is moved to its edge.
 * @type {(place: number, length: number) => number}
 */
export function inside(place, length) {
  const rounded = (place + 128) >> 8;
  const last = (length - 1) << 8;
  return rounded < 0 ? 0 : Math.min(rounded, last);
}
