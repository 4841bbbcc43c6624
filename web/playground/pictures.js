/** Opening a picture, and making a file of a part of one. */

import { make } from "./dom.js";

/** @type {(media: import("./state.js").Media) => Promise<HTMLImageElement>} */
export async function imageOf({ name, url }) {
  const image = make("img", { src: url });
  await image.decode().catch(() => {
    throw new Error(`${name} is not a picture that this browser can show. Use JPEG or PNG.`);
  });
  return image;
}

/** @type {(canvas: HTMLCanvasElement, name: string) => Promise<File>} */
export async function fileOf(canvas, name) {
  const blob = await new Promise((resolve) => canvas.toBlob(resolve));
  if (!blob) throw new Error("This browser cannot save a picture of that size.");
  return new File([blob], name, { type: "image/png" });
}

/** @typedef {HTMLImageElement | HTMLCanvasElement} Picture */

/** @type {(picture: Picture, longestSide: number) => HTMLCanvasElement} */
export function shrunk(picture, longestSide) {
  const scale = Math.min(1, longestSide / Math.max(picture.width, picture.height));
  const [width, height] = [picture.width, picture.height].map((side) => Math.ceil(side * scale));
  const canvas = make("canvas", { width, height });
  Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" }).drawImage(picture, 0, 0, width, height);
  return canvas;
}

/** @type {(picture: Picture, side: number) => HTMLCanvasElement} */
export function middleOf(picture, side) {
  const [width, height] = [Math.min(side, picture.width), Math.min(side, picture.height)];
  const canvas = make("canvas", { width, height });
  const corner = [width - picture.width, height - picture.height].map((spare) => Math.round(spare / 2));
  canvas.getContext("2d").drawImage(picture, ...corner);
  return canvas;
}
