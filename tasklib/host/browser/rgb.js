/** Sampling the pixels of a frame that is in RGB, as one from a canvas is, or that the browser has converted. */

import { inside } from "./sampling.js";

/**
 * @import {Sample} from "./sampling.js"
 * @import {Copy} from "./video-frame.js"
 */

const FORMATS = ["RGBA", "RGBX", "BGRA", "BGRX"];
/** To copy more would take longer than to draw a crop. */
const MOST_PIXELS = 1920 * 1080;

/** A pixel is read as one number. Its first and third bytes are weighted at once, as they have room between them. */
const OUTER_BYTES = 0xff00ff;
const GREEN_BYTE = 0xff00;

export class RgbPixels {
  /** @param {VideoFrame} frame */
  static canRead({ format, colorSpace, displayWidth, displayHeight }) {
    const isSrgb = colorSpace.primaries === "bt709" && colorSpace.transfer === "iec61966-2-1";
    return FORMATS.includes(format ?? "") && isSrgb && displayWidth * displayHeight <= MOST_PIXELS;
  }

  /** @param {Copy} copy */
  constructor({ format, width, height, bytes }) {
    this.width = width;
    this.height = height;
    this.bytes = bytes;
    this.words = new Int32Array(bytes.buffer);
    this.isBgr = format?.startsWith("BGR");
  }

  /**
   * Write RGB. Return false if a pixel is not opaque, as a frame does not say whether its colours are premultiplied.
   * @type {Sample}
   */
  sample({ x, y, xStep, yStep }, to, start, end) {
    const { words, width, height } = this;
    const [first, third] = this.isBgr ? [2, 0] : [0, 2];
    let commonBits = -1;
    for (let at = start; at < end; at += 3, x += xStep, y += yStep) {
      const across = inside(x, width);
      const down = inside(y, height);
      const right = across & 255;
      const below = down & 255;
      const upper = (down >> 8) * width + (across >> 8);
      const lower = below ? upper + width : upper;
      const next = right ? 1 : 0;
      const a = words[upper];
      const b = words[upper + next];
      const c = words[lower];
      const d = words[lower + next];
      commonBits &= a & b & c & d;

      const corner = (right * below) >> 8;
      const outer = weighted(OUTER_BYTES, a, b, c, d, right - corner, below - corner, corner);
      const green = weighted(GREEN_BYTE, a, b, c, d, right - corner, below - corner, corner);
      to[at + first] = outer & 255;
      to[at + 1] = (green >> 8) & 255;
      to[at + third] = (outer >> 16) & 255;
    }
    return commonBits >>> 24 === 255;
  }
}

/**
 * Average some bytes of four pixels. The weights are in 256ths, and the first pixel has what the others leave.
 * @type {(mask: number, a: number, b: number, c: number, d: number, ofB: number, ofC: number, ofD: number) => number}
 */
function weighted(mask, a, b, c, d, ofB, ofC, ofD) {
  const halves = (mask & 0x010101) << 7;
  const upper = Math.imul(a & mask, 256 - ofB - ofC - ofD) + Math.imul(b & mask, ofB);
  return (upper + Math.imul(c & mask, ofC) + Math.imul(d & mask, ofD) + halves) >> 8;
}
