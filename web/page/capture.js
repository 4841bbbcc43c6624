/** Turning the page's pictures into something that can cross to a worker. */

import { classOf, Picture } from "../../tasklib/host/browser/pictures.js";
import { isFile, openNow, openSvg } from "../../tasklib/host/browser/sources.js";
import { absolute } from "../names.js";
import { abortable } from "./abortable.js";

/**
 * @import {Region, Size} from "../../tasklib/host/browser/pictures.js"
 * @typedef {[region: Region, size: Size, smoothing: string] | null} Sampling null where a task needs every pixel
 */

const REMEMBERED_SIZES = 64;
const SVG_URL = /^data:image\/svg|^[^?#]*\.svg([?#]|$)/i;

/**
 * Copying a whole picture takes ten times as long as drawing it at the model's size. Only Python knows
 * that geometry, so it is asked once for each size of picture.
 */
export class Capturer {
  /** @type {Map<string, Sampling | Promise<Sampling>>} */
  #samplings = new Map();
  #ask;

  /** @param {(size: {width: number, height: number, tiles?: boolean}) => Promise<Sampling>} ask */
  constructor(ask) {
    this.#ask = ask;
  }

  /**
   * Pixels are read before this first awaits, so a caller may redraw a canvas right after `predict`.
   * @param {any} source
   * @param {Transferable[]} transfer gets what need not be copied
   * @param {AbortSignal} [signal]
   * @param {boolean} [tiles] the call's option, on which the geometry depends
   */
  async capture(source, transfer, signal, tiles) {
    if (typeof source === "string" || source instanceof URL) {
      const url = absolute(source);
      source = SVG_URL.test(url) && (await abortable(fetchSvg(url), signal));
      if (!source) return url;
    }
    // Files are decoded by the worker, which keeps the page responsive. But only a page can draw an SVG.
    if (isFile(source) && !source.type?.startsWith("image/svg")) return source;

    const opened = isFile(source) ? openSvg(source) : openNow(source);
    const picture = opened instanceof Picture ? opened : await abortable(opened, signal);
    try {
      const sampling = this.#sampling(picture, tiles);
      if (!(sampling instanceof Promise)) return await crossing(picture, sampling, transfer);
      if (classOf(picture.source) !== "HTMLImageElement") return await crossing(picture, null, transfer);
      return await crossingOnceKnown(picture, abortable(sampling, signal), transfer);
    } finally {
      picture.close();
    }
  }

  /** @type {(picture: Picture, tiles?: boolean) => Sampling | Promise<Sampling>} */
  #sampling({ width, height }, tiles) {
    const key = `${width}x${height}${tiles}`;
    const known = this.#samplings.get(key);
    if (known !== undefined) return known;
    if (this.#samplings.size >= REMEMBERED_SIZES) this.#samplings.clear();
    const asked = this.#ask({ width, height, tiles });
    this.#samplings.set(key, asked);
    asked.then(
      (sampling) => this.#samplings.set(key, sampling),
      () => this.#samplings.delete(key), // The call for the picture itself meets the same error.
    );
    return asked;
  }
}

/** @param {string} url If it cannot be had, Python tries too, and says what is wrong. */
async function fetchSvg(url) {
  const response = await fetch(url).catch(() => undefined);
  return response?.ok ? new Blob([await response.blob()], { type: "image/svg+xml" }) : undefined;
}

/**
 * The picture at the model's size, or whole if there is no sampling.
 * @type {(picture: Picture, sampling: Sampling, transfer: Transferable[]) => Promise<unknown>}
 */
async function crossing(picture, sampling, transfer) {
  if (sampling) {
    const shrunk = picture.resample(...sampling[0], ...sampling[1], sampling[2]);
    transfer.push(shrunk.buffer);
    return { width: picture.width, height: picture.height, shrunk, sampling: JSON.stringify(sampling) };
  }
  const whole = await picture.transferable();
  transfer.push(whole);
  return whole;
}

/**
 * Chromium scales an img otherwise than a copy of its pixels. So that the first call gives what later ones do,
 * an img waits for its sampling. A snapshot serves only if the caller changes the element meanwhile.
 * @type {(picture: Picture, asked: Promise<Sampling>, transfer: Transferable[]) => Promise<unknown>}
 */
async function crossingOnceKnown(picture, asked, transfer) {
  const image = /** @type {HTMLImageElement} */ (picture.source);
  asked.catch(() => {}); // In case the snapshot fails first.
  const [shown, snapshot] = [image.currentSrc, picture.snapshot()];
  try {
    const sampling = await asked;
    return await crossing(image.complete && image.currentSrc === shown ? picture : snapshot, sampling, transfer);
  } finally {
    snapshot.close();
  }
}
