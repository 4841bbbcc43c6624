/** Sampling the pixels of a camera or a video, which come as YUV. Only those of a crop are converted to RGB. */

import { inside } from "./sampling.js";

/**
 * @import {Sample} from "./sampling.js"
 * @import {Copy} from "./video-frame.js"
 */

/** @type {Record<string, [red: number, blue: number]>} By a frame's matrix, how much they count towards brightness. */
const LUMA_SHARES = { bt709: [0.2126, 0.0722], smpte170m: [0.299, 0.114], bt470bg: [0.299, 0.114] };
const NARROW_PRIMARIES = ["bt709", "smpte170m", "bt470bg"];
const USUAL_TRANSFERS = ["bt709", "smpte170m", "iec61966-2-1"];

const GAIN_BITS = 12;
const ONE = 1 << GAIN_BITS;
const HALF = ONE / 2;

export class YuvPixels {
  /** @param {VideoFrame} frame One whose colours are unknown, wide or of a high range is left to the browser. */
  static canRead({ format, colorSpace: { matrix, primaries, transfer, fullRange } }) {
    const isUsual = NARROW_PRIMARIES.includes(primaries ?? "") && USUAL_TRANSFERS.includes(transfer ?? "");
    return (format === "I420" || format === "NV12") && isUsual && (matrix ?? "") in LUMA_SHARES && fullRange !== null;
  }

  /** @param {Copy} copy NV12 has two planes, the second of which holds U and V in turns. */
  constructor({ colorSpace, width, height, bytes, planes: [, u, v] }) {
    this.width = width;
    this.height = height;
    this.bytes = bytes;
    this.chroma = { uStart: u.offset, vStart: v?.offset ?? u.offset + 1, stride: u.stride, step: v ? 1 : 2 };
    this.gains = gainsOf(colorSpace);
  }

  /**
   * Write RGB. Brightness is interpolated. Four pixels share one colour, so the nearest is taken, as decoders do.
   * @type {Sample}
   */
  sample({ x, y, xStep, yStep }, to, start, end) {
    const { bytes, width, height } = this;
    const { uStart, vStart, stride, step } = this.chroma;
    const { black, ofY, redOfV, greenOfU, greenOfV, blueOfU } = this.gains;
    for (let at = start; at < end; at += 3, x += xStep, y += yStep) {
      const across = inside(x, width);
      const down = inside(y, height);
      const right = across & 255;
      const below = down & 255;
      const upper = (down >> 8) * width + (across >> 8);
      const lower = below ? upper + width : upper;
      const next = right ? 1 : 0;
      const level = mixed(
        mixed(bytes[upper], bytes[upper + next], right),
        mixed(bytes[lower], bytes[lower + next], right),
        below,
      );

      const grey = ((((level >> 8) - (black << 8)) * ofY) >> 8) + HALF;
      const block = ((down + 128) >> 9) * stride + ((across + 128) >> 9) * step;
      const u = bytes[uStart + block] - 128;
      const v = bytes[vStart + block] - 128;
      to[at] = (grey + redOfV * v) >> GAIN_BITS;
      to[at + 1] = (grey + greenOfU * u + greenOfV * v) >> GAIN_BITS;
      to[at + 2] = (grey + blueOfU * u) >> GAIN_BITS;
    }
    return true;
  }
}

/** @type {(from: number, to: number, share: number) => number} The share and the result are in 256ths. */
const mixed = (from, to, share) => (from << 8) + (to - from) * share;

/**
 * The conversion of BT.601 and BT.709, in whole numbers.
 * @param {VideoColorSpace} colorSpace
 */
function gainsOf({ matrix, fullRange }) {
  const [red, blue] = LUMA_SHARES[matrix ?? ""];
  const green = 1 - red - blue;
  const [lumaGain, chromaGain] = fullRange ? [ONE, ONE] : [(ONE * 255) / 219, (ONE * 255) / 224];
  const [redOfV, blueOfU] = [2 * (1 - red) * chromaGain, 2 * (1 - blue) * chromaGain];
  return {
    black: fullRange ? 0 : 16,
    ofY: Math.round(lumaGain),
    redOfV: Math.round(redOfV),
    greenOfU: Math.round((-blueOfU * blue) / green),
    greenOfV: Math.round((-redOfV * red) / green),
    blueOfU: Math.round(blueOfU),
  };
}
