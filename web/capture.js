/** Turning the page's pictures into something that can cross to a worker. */

import { classOf, openNow, Picture } from "../tasklib/host/pictures.js";
import { absolute } from "./names.js";

/** @typedef {[region: [number, number, number, number], size: [number, number], smoothing: string]} Sampling */

const REMEMBERED_SIZES = 64;

/**
 * Copying a whole picture takes ten times as long as drawing it at the model's size. Only Python knows
 * that geometry, so it is asked once for each size of picture; until it has answered, the picture goes whole.
 */
export class Capturer {
  /** @type {Map<string, Sampling | null>} */
  #samplings = new Map();
  #ask;

  /** @param {(size: {width: number, height: number}) => Promise<Sampling | null>} ask */
  constructor(ask) {
    this.#ask = ask;
  }

  /**
   * Pixels are read before this first awaits, so a caller may redraw a canvas right after `predict`.
   * @param {any} source
   * @param {Transferable[]} transfer gets what need not be copied
   */
  async capture(source, transfer) {
    if (typeof source === "string" || source instanceof URL) return absolute(source);
    // Files are decoded by the worker, which keeps the page responsive.
    if (source instanceof Blob || classOf(source) === "ArrayBuffer" || ArrayBuffer.isView(source)) return source;

    const opened = openNow(source);
    const picture = opened instanceof Picture ? opened : await opened;
    try {
      const { width, height } = picture;
      const sampling = this.#sampling(width, height);
      if (sampling) {
        const shrunk = picture.resample(...sampling[0], ...sampling[1], sampling[2]);
        transfer.push(shrunk.buffer);
        return { width, height, shrunk };
      }
      picture.checkReadable();
      const bitmap = await picture.bitmap();
      transfer.push(bitmap);
      return bitmap;
    } finally {
      picture.close();
    }
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  #sampling(width, height) {
    const key = `${width}x${height}`;
    if (!this.#samplings.has(key)) {
      if (this.#samplings.size >= REMEMBERED_SIZES) this.#samplings.clear();
      this.#samplings.set(key, null);
      this.#ask({ width, height }).then(
        (sampling) => this.#samplings.set(key, sampling),
        () => {}, // The call for the picture itself meets the same error.
      );
    }
    return this.#samplings.get(key);
  }
}
