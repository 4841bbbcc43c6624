/** Blurring, replacing or removing what lies behind a result's masks. */

import { InputError } from "./errors.js";
import { canvas, Picture } from "./pictures.js";

/** @typedef {{width: number, height: number, data: ArrayLike<number>}} Mask any cell but 0 is covered */

/** The long sides to which the background and the masks are shrunk, which is what softens them. */
const BLURRED_SIDE = 32;
const FEATHERED_SIDE = 160;

/**
 * @param {CanvasRenderingContext2D} context whose canvas shows the picture
 * @param {Record<string, any>} result
 * @param {string | CanvasImageSource} background "blur", "remove", a colour or a picture
 */
export function changeBackground(context, result, background) {
  const { width, height } = context.canvas;
  const stencil = softened(stencilOfResult(result, width, height), FEATHERED_SIDE);
  const behind = background === "blur" ? softened(context.canvas, BLURRED_SIDE) : background;
  context.save();
  context.globalCompositeOperation = "destination-in";
  context.drawImage(stencil, 0, 0, width, height);
  context.globalCompositeOperation = "destination-over";
  if (typeof behind !== "string") {
    const own = new Picture(behind);
    const scale = Math.max(width / own.width, height / own.height);
    const [across, down] = [own.width * scale, own.height * scale];
    context.drawImage(behind, (width - across) / 2, (height - down) / 2, across, down);
  } else if (behind !== "remove") {
    context.fillStyle = behind;
    context.fillRect(0, 0, width, height);
  }
  context.restore();
}

/** @type {(mask: Mask, color?: string) => OffscreenCanvas} The covered cells in one colour, and the others clear. */
export function stencilOf({ width, height, data }, color = "black") {
  const pixels = new ImageData(width, height);
  for (let cell = 0; cell < data.length; cell++) pixels.data[4 * cell + 3] = data[cell] ? 255 : 0;
  const layer = canvas(width, height);
  layer.putImageData(pixels, 0, 0);
  Object.assign(layer, { globalCompositeOperation: "source-in", fillStyle: color }).fillRect(0, 0, width, height);
  return layer.canvas;
}

/** @type {(result: Record<string, any>, width: number, height: number) => OffscreenCanvas} */
function stencilOfResult({ mask, objects, edges, ...grid }, width, height) {
  if (mask) return stencilOf(mask.data ? mask : { width: grid.width, height: grid.height, data: mask });
  if (edges || !objects?.every((/** @type {any} */ found) => found.mask)) {
    throw new InputError("`background` needs a result with a mask: a segmentation, or a pose with `mask`.");
  }
  const layer = canvas(width, height);
  for (const { mask, boundingBox } of objects) {
    layer.drawImage(stencilOf(mask), Math.round(boundingBox.originX), Math.round(boundingBox.originY));
  }
  return layer.canvas;
}

/**
 * Halve a canvas until it is small, and double it twice. Safari's canvas has no blur, and this is also quicker.
 * @type {(source: HTMLCanvasElement | OffscreenCanvas, side: number) => OffscreenCanvas}
 */
function softened(source, side) {
  /** @type {(from: HTMLCanvasElement | OffscreenCanvas, factor: number) => OffscreenCanvas} */
  function scaled(from, factor) {
    const to = canvas(Math.ceil(from.width * factor), Math.ceil(from.height * factor));
    to.drawImage(from, 0, 0, to.canvas.width, to.canvas.height);
    return to.canvas;
  }
  let small = scaled(source, 0.5);
  while (Math.max(small.width, small.height) > side * 1.5) small = scaled(small, 0.5);
  return scaled(scaled(small, 2), 2);
}
