/** Cutting a turned crop out of a picture. Only Python asks for that, so the script tag does without this file. */

import { classOf, pixelsOf, scratchOf, whitened } from "./pictures.js";
import { sampled } from "./sampling.js";
import { FramePicture } from "./video-frame.js";

/**
 * @import {Picture, Size} from "./pictures.js"
 * @import {Affine} from "./sampling.js"
 */

/**
 * Make each pixel, in RGB or RGBA, from the place that the matrix takes it to. Beyond the picture, its edge repeats.
 * @param {Picture} picture
 * @param {[...Affine, ...Size]} warping
 */
export function warp(picture, ...[a, b, c, d, e, f, width, height]) {
  if (picture instanceof FramePicture) {
    const rgb = picture.pixels && sampled(picture.pixels, [a, b, c, d, e, f], [width, height]);
    if (rgb) return rgb;
    picture.prepareToDraw();
  }
  return drawn(picture, [a, b, c, d, e, f], [width, height]);
}

/** @type {(picture: Picture, affine: Affine, size: Size) => Uint8ClampedArray} */
function drawn(picture, [a, b, c, d, e, f], [toWidth, toHeight]) {
  const context = whitened(scratchOf(toWidth, toHeight));
  const toPicture = new DOMMatrix([a, d, b, e, c, f]);
  const corners = [0, toWidth].flatMap((x) => [0, toHeight].map((y) => toPicture.transformPoint({ x, y })));
  const { width, height } = picture;
  // Browsers disagree on which pixels a source rectangle counts in an img.
  const isCopied = classOf(picture.source) === "HTMLImageElement" && picture.fitsCanvas;
  const source = isCopied ? picture.whole().canvas : picture.source;
  context.setTransform(toPicture.inverse());
  try {
    drawBeyondEdges(context, source, [width, height], corners, Math.hypot(a, d));
    context.drawImage(source, 0, 0, width, height);
  } finally {
    context.resetTransform();
  }
  return pixelsOf(context);
}

/**
 * Stretch the edges outwards, as far as the corners. Each also reaches under its neighbours, so that no seam shows.
 * @param {OffscreenCanvasRenderingContext2D} context
 * @param {CanvasImageSource} source
 * @param {Size} size
 * @param {DOMPoint[]} corners
 * @param {number} overlap
 */
function drawBeyondEdges(context, source, [width, height], corners, overlap) {
  const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  const pieces = stretches(width, xs, overlap).flatMap((x) => stretches(height, ys, overlap).map((y) => [x, y]));
  context.imageSmoothingEnabled = false; // Chromium would blend an edge with the pixels beside it.
  for (const [x, y] of pieces.slice(0, -1)) context.drawImage(source, x[0], y[0], x[1], y[1], x[2], y[2], x[3], y[3]);
  context.imageSmoothingEnabled = true;
}

/**
 * Along one axis, the pieces that cover some places: the edges that they pass, and last the picture itself.
 * @type {(length: number, places: number[], overlap: number) => [from: number, much: number, to: number, far: number][]}
 */
function stretches(length, places, overlap) {
  const [before, after] = [-Math.min(...places), Math.max(...places) - length];
  /** @type {ReturnType<typeof stretches>} */
  const pieces = [];
  if (before > 0) pieces.push([0, 1, -before - 1, before + 1 + overlap]);
  if (after > 0) pieces.push([length - 1, 1, length - overlap, after + 1 + overlap]);
  return [...pieces, [0, length, 0, length]];
}
