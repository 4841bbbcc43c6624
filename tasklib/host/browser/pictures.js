/** Pixels from anything that a browser can draw. */

import { InputError } from "./errors.js";
import { resampled } from "./smoothing.js";

/**
 * @typedef {[left: number, top: number, width: number, height: number]} Region
 * @typedef {[width: number, height: number]} Size
 */

const MAX_PIXELS = 80_000_000; // As in geometry.py.
const LARGEST_CANVAS = 16_000_000; // In pixels. On iOS, a larger one stays blank.

const TAINTED =
  "The picture comes from another origin, so the browser hides its pixels. " +
  'Set crossorigin="anonymous" on the element, and serve the file with CORS headers.';

/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let scratch;

export class Picture {
  /**
   * @param {CanvasImageSource} source
   * @param {() => void} [close] frees what was made in order to open it
   */
  constructor(source, close = () => {}) {
    // An element's `width` is its size on the page. Under srcset, its natural size is not the file's either,
    // but it is the one that the page can read, and so it is the one that results are measured in.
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
   * @param {[...Region, ...Size, smoothing: string]} sampling
   */
  resample(...[left, top, width, height, toWidth, toHeight, smoothing]) {
    const averages = smoothing !== "none" && smoothing !== "nearest";
    if (averages) return this.#smoothed([left, top, width, height], [toWidth, toHeight], smoothing);
    return inBands(toWidth, toHeight, (first, rows) => {
      const context = scratchOf(toWidth, rows);
      context.imageSmoothingEnabled = smoothing !== "nearest";
      const band = [left, top + (height * first) / toHeight, width, height * (rows / toHeight)];
      return this.#draw(whitened(context), /** @type {Region} */ (band));
    });
  }

  /** A new canvas that shows it at its own size, or as large as a canvas may be. */
  whole() {
    return this.#draw(canvas(...withinCanvas(this.width, this.height)), [0, 0, this.width, this.height]);
  }

  /** Every pixel, with its transparency. */
  rgba() {
    const { width, height } = this;
    return inBands(width, height, (first, rows) => this.#draw(canvas(width, rows), [0, first, width, rows]));
  }

  get fitsCanvas() {
    return this.width * this.height <= LARGEST_CANVAS;
  }

  /** A copy that can cross to a worker. */
  transferable() {
    const kind = classOf(this.source);
    // Chromium copies a bitmap's pixels as it crosses, but shares those of a frame.
    const frame = kind === "HTMLImageElement" ? undefined : this.#lazyCopy();
    if (frame?.displayWidth === this.width) return frame;
    frame?.close(); // It lies on its side, in a browser whose frames know nothing of a video's rotation.
    this.checkReadable();
    const isElement = ["HTMLImageElement", "HTMLVideoElement"].includes(kind);
    // Straight from an element, a bitmap ignores srcset, and fails on an SVG with no size or a camera's first frames.
    const isShrunk = this.source instanceof ImageBitmap && this.source.width !== this.width; // A large snapshot is.
    return isElement || isShrunk ? this.rasterized() : createImageBitmap(this.source);
  }

  /** A bitmap of its size. The pixels are read at once. */
  async rasterized() {
    if (this.fitsCanvas) return this.whole().canvas.transferToImageBitmap();
    return createImageBitmap(new ImageData(this.rgba(), this.width));
  }

  /** The picture as it is now, whatever its element shows later. */
  snapshot() {
    const copy = this.#lazyCopy() ?? this.whole().canvas.transferToImageBitmap();
    return Object.assign(new Picture(copy, () => copy.close()), { width: this.width, height: this.height });
  }

  /** Whether drawing it leaves no mark. */
  isBlank() {
    return !pixelsOf(this.#draw(canvas(8, 8), [0, 0, this.width, this.height])).some(Boolean);
  }

  /** Throw if the browser withholds the pixels. */
  checkReadable() {
    pixelsOf(this.#draw(scratchOf(1, 1), [0, 0, 1, 1]));
  }

  /**
   * Browsers smooth in different ways, and Firefox not at all. So they only halve, which all do alike.
   * @param {Region} region
   * @param {Size} size
   * @param {string} smoothing
   */
  #smoothed([left, top, width, height], [toWidth, toHeight], smoothing) {
    const [x, y] = [Math.floor(left), Math.floor(top)];
    const across = Math.min(Math.ceil(left + width), this.width) - x;
    const down = Math.min(Math.ceil(top + height), this.height) - y;
    let context = this.#draw(whitened(canvas(...withinCanvas(across, down))), [x, y, across, down]);
    const halved = (/** @type {number} */ side, /** @type {number} */ to) =>
      side >= 4 * to ? Math.ceil(side / 2) : side;
    for (;;) {
      const larger = context.canvas;
      const [newWidth, newHeight] = [halved(larger.width, toWidth), halved(larger.height, toHeight)];
      if (newWidth === larger.width && newHeight === larger.height) break;
      context = canvas(newWidth, newHeight);
      context.drawImage(larger, 0, 0, newWidth, newHeight);
    }
    const [xScale, yScale] = [context.canvas.width / across, context.canvas.height / down];
    return resampled(
      pixelsOf(context),
      [context.canvas.width, context.canvas.height],
      [(left - x) * xScale, (top - y) * yScale, width * xScale, height * yScale],
      [toWidth, toHeight],
      smoothing,
    );
  }

  /** A copy that is decoded only if it is drawn. Making one of an img crashes WebKitGTK, so only Chromium tries. */
  #lazyCopy() {
    if (!navigator.userAgent.includes("Chrome/")) return undefined;
    try {
      return new VideoFrame(this.source, { timestamp: 0 });
    } catch {
      return undefined; // It is from another origin, or an SVG with no size.
    }
  }

  /**
   * Fill a canvas with a region. The whole source is drawn, and the canvas cuts the rest off, because
   * browsers disagree on which pixels a source rectangle counts under srcset and in an SVG.
   * @param {OffscreenCanvasRenderingContext2D} context
   * @param {Region} region
   */
  #draw(context, [left, top, width, height]) {
    const [xScale, yScale] = [context.canvas.width / width, context.canvas.height / height];
    try {
      context.drawImage(this.source, -left * xScale, -top * yScale, this.width * xScale, this.height * yScale);
    } catch (cause) {
      throw new InputError(`The picture cannot be drawn: ${/** @type {Error} */ (cause).message}`, { cause });
    }
    return context;
  }
}

/** @type {(width: number, height: number) => OffscreenCanvasRenderingContext2D} */
export const canvas = (width, height) =>
  /** @type {any} */ (new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true }));

/** @type {(width: number, height: number) => Size} The size itself, or the largest of its shape that a canvas may have. */
export function withinCanvas(width, height) {
  const scale = Math.min(1, Math.sqrt(LARGEST_CANVAS / (width * height)));
  return [Math.floor(width * scale), Math.floor(height * scale)];
}

/**
 * Give the pixels of a drawing of any size. One that is too large for a canvas is drawn some rows at a time.
 * @param {number} width
 * @param {number} height
 * @param {(first: number, rows: number) => OffscreenCanvasRenderingContext2D} drawRows
 */
export function inBands(width, height, drawRows) {
  const most = Math.floor(LARGEST_CANVAS / width) || 1;
  if (height <= most) return pixelsOf(drawRows(0, height));
  const pixels = new Uint8ClampedArray(4 * width * height);
  for (let first = 0; first < height; first += most) {
    pixels.set(pixelsOf(drawRows(first, Math.min(most, height - first))), 4 * width * first);
  }
  return pixels;
}

/** @type {(width: number, height: number) => OffscreenCanvasRenderingContext2D} A canvas that the next call reuses. */
export function scratchOf(width, height) {
  if (scratch?.canvas.width !== width || scratch.canvas.height !== height) scratch = canvas(width, height);
  scratch.imageSmoothingEnabled = true;
  return scratch;
}

/** @param {OffscreenCanvasRenderingContext2D} context */
export function whitened(context) {
  context.fillStyle = "white";
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
  return context;
}

/** @param {OffscreenCanvasRenderingContext2D} context */
export function pixelsOf(context) {
  try {
    return context.getImageData(0, 0, context.canvas.width, context.canvas.height).data;
  } catch (cause) {
    scratch = undefined; // A canvas that was tainted once stays so.
    const { name, message } = /** @type {Error} */ (cause);
    throw new InputError(name === "SecurityError" ? TAINTED : `The picture cannot be read: ${message}`, { cause });
  }
}

/**
 * A value's class by name, which also holds for another frame's objects and where the class is absent.
 * @param {unknown} value
 */
export const classOf = (value) => Object.prototype.toString.call(value).slice(8, -1);
