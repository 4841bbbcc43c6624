/** Opening a picture's file. Only Python does that, so the script tag does without this one. */

import { InputError } from "./errors.js";
import { withoutOrientation } from "./orientation.js";
import { canvas, inBands } from "./pictures.js";
import { decode, isFile, openNow, openSvg } from "./sources.js";

/** @import {Picture} from "./pictures.js" */

/** @type {Record<number, [number, number, number, number]>} By EXIF orientation, what turns a picture upright. */
const UPRIGHT = {
  2: [-1, 0, 0, 1],
  3: [-1, 0, 0, -1],
  4: [1, 0, 0, -1],
  5: [0, 1, 1, 0],
  6: [0, 1, -1, 0],
  7: [0, -1, -1, 0],
  8: [0, -1, 1, 0],
};

/**
 * As `openNow`, which takes no files.
 * @param {any} source
 */
export function openAny(source) {
  if (!isFile(source)) return openNow(source);
  return openFile(source instanceof Blob ? source : new Blob([source]));
}

/** @param {Blob} file */
async function openFile(file) {
  try {
    const start = await file.slice(0, 1024).text();
    if (/^\s*<(\?xml|!--|!doctype svg|svg)/i.test(start) && /<svg[\s>]/.test(start)) return await openSvg(file);
    const { plain, orientation } = await withoutOrientation(file, start);
    const picture = await decode(plain);
    return orientation && UPRIGHT[orientation] ? await upright(picture, orientation) : picture;
  } catch (cause) {
    const message = cause instanceof InputError ? cause.message : "The file cannot be read. It may have been moved.";
    throw new InputError(file instanceof File ? `${file.name}: ${message}` : message, { cause });
  }
}

/** @type {(picture: Picture, orientation: number) => Promise<Picture>} */
async function upright({ source, width, height, close }, orientation) {
  const [across, down] = orientation >= 5 ? [height, width] : [width, height];
  const pixels = inBands(across, down, (first, rows) => {
    const context = canvas(across, rows);
    context.setTransform(...UPRIGHT[orientation], across / 2, down / 2 - first);
    context.drawImage(source, -width / 2, -height / 2);
    return context;
  });
  close();
  return decode(new ImageData(pixels, across));
}
