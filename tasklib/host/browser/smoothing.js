/** Scaling pixels as Pillow does, which is how most models that ask for smoothing saw their pictures in training. */

/** @import {Region, Size} from "./pictures.js" */

/** @type {Record<string, {reach: number, weight: (distance: number) => number}>} */
const KERNELS = {
  bilinear: { reach: 1, weight: (x) => 1 - x },
  bicubic: { reach: 2, weight: (x) => (x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((2.5 - 0.5 * x) * x - 4) * x + 2) },
  lanczos: { reach: 3, weight: (x) => sinc(x) * sinc(x / 3) },
};

/** @param {number} x */
const sinc = (x) => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x));

/**
 * @param {Uint8ClampedArray} pixels opaque RGBA
 * @param {Size} size
 * @param {Region} region
 * @param {Size} to
 * @param {string} smoothing
 */
export function resampled(pixels, [width, height], [left, top, across, down], [toWidth, toHeight], smoothing) {
  const columns = scaleRowsAndTranspose(pixels, width, taps(left, across, width, toWidth, smoothing));
  return scaleRowsAndTranspose(columns, height, taps(top, down, height, toHeight, smoothing));
}

/**
 * For each new pixel along one axis: the first old pixel that counts towards it, and the weights from there on.
 * @type {(start: number, span: number, length: number, count: number, smoothing: string) => {first: number, weights: number[]}[]}
 */
function taps(start, span, length, count, smoothing) {
  const { reach, weight } = KERNELS[smoothing];
  const step = span / count;
  const spread = Math.max(step, 1); // In shrinking, the kernel widens to cover every old pixel.
  return Array.from({ length: count }, (_, index) => {
    const centre = start + (index + 0.5) * step;
    const first = Math.max(0, Math.round(centre - reach * spread));
    const end = Math.min(length, Math.round(centre + reach * spread));
    const raw = Array.from({ length: end - first }, (_, at) => weight(Math.abs(first + at + 0.5 - centre) / spread));
    const total = raw.reduce((sum, each) => sum + each, 0);
    return { first, weights: raw.map((each) => each / total) };
  });
}

/**
 * Done twice, this scales both axes and leaves the picture the right way round.
 * @param {Uint8ClampedArray} pixels
 * @param {number} width
 * @param {ReturnType<typeof taps>} columns
 */
function scaleRowsAndTranspose(pixels, width, columns) {
  const height = pixels.length / 4 / width;
  const result = new Uint8ClampedArray(4 * columns.length * height).fill(255);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < columns.length; x++) {
      const { first, weights } = columns[x];
      let red = 0;
      let green = 0;
      let blue = 0;
      for (let tap = 0, from = 4 * (y * width + first); tap < weights.length; tap++, from += 4) {
        red += weights[tap] * pixels[from];
        green += weights[tap] * pixels[from + 1];
        blue += weights[tap] * pixels[from + 2];
      }
      const to = 4 * (x * height + y);
      result[to] = red;
      result[to + 1] = green;
      result[to + 2] = blue;
    }
  }
  return result;
}
