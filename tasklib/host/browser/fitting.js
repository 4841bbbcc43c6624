/** Drawing the result of a picture that is larger than a canvas may be. */

import { withinCanvas } from "./pictures.js";

/** @import {Mask} from "./background.js" */

/**
 * Give the result in the measures of a canvas that shows such a picture. For any other canvas, it stays as it is.
 * @type {(result: Record<string, any>, canvas: {width: number}) => Record<string, any>}
 */
export function fitted(result, canvas) {
  const { width, height } = result.pictureSize ?? {};
  const isShrunk = canvas.width < width && canvas.width === withinCanvas(width, height)[0];
  if (!isShrunk) return result;
  const scale = canvas.width / width;

  /** @type {(value: any, isPlace?: boolean) => any} */
  function scaled(value, isPlace) {
    if (typeof value === "number" && isPlace) return value * scale;
    if (Array.isArray(value)) return value.map((item) => scaled(item, isPlace));
    if (value?.constructor !== Object) return value;
    if (value.data && value !== result) return shrunk(value, scale);
    const fields = Object.entries(value);
    return Object.fromEntries(fields.map(([name, item]) => [name, scaled(item, isPlace || /Box|points/.test(name))]));
  }
  return scaled(result);
}

/** @type {(mask: Mask, scale: number) => Mask} */
function shrunk(mask, scale) {
  const [width, height] = [Math.floor(mask.width * scale) || 1, Math.floor(mask.height * scale) || 1];
  const cell = (/** @type {number} */ _, /** @type {number} */ at) =>
    mask.data[Math.floor(Math.floor(at / width) / scale) * mask.width + Math.floor((at % width) / scale)];
  return { width, height, data: new Uint8Array(width * height).map(cell) };
}
