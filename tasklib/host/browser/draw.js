/** The browser's painter, which knows the shapes of results/shapes.py. native/drawing.py is its twin on CPython. */

import { canvas, Picture } from "./pictures.js";

/**
 * @typedef {{kind: string, field: string}} Shape
 * @typedef {{className: string, score: number}} Finding
 * @typedef {{width: number, height: number, data: ArrayLike<number>}} Mask
 */

const COLORS = ["#00b37e", "#e5484d", "#3e7bfa", "#f59e0b", "#a855f7", "#06b6d4"];
const MASK_OPACITY = 0.6;
const TINT_OPACITY = 0.45;
const MOST_TAGS = 3;

/**
 * With a source, the canvas takes its size and shows it underneath. Without, the shapes go over what is there.
 * @param {CanvasRenderingContext2D} context
 * @param {Record<string, any>} result
 * @param {Shape[]} shapes
 * @param {CanvasImageSource} [source]
 */
export function paint(context, result, shapes, source) {
  if (source) {
    const { width, height } = new Picture(source);
    Object.assign(context.canvas, { width, height });
    context.drawImage(source, 0, 0, width, height);
  }
  for (const { kind, field } of shapes) {
    context.save();
    PAINTERS[kind](context, result[field], result);
    context.restore();
  }
}

/** @type {Record<string, (context: CanvasRenderingContext2D, value: any, result: any) => void>} */
const PAINTERS = {
  tags(context, /** @type {Finding[]} */ findings) {
    const size = textSize(context);
    for (const [row, finding] of findings.slice(0, MOST_TAGS).entries()) {
      tag(context, finding, size / 2, size * (0.5 + 1.7 * row), "#000b");
    }
  },

  boxes(context, /** @type {(Finding & {boundingBox: Record<string, number>, mask?: Mask})[]} */ findings) {
    const size = textSize(context);
    const names = [...new Set(findings.map((finding) => finding.className))];
    context.lineWidth = size / 5;
    // The best comes last, and so lies on top.
    for (const finding of findings.toReversed()) {
      const { originX, originY, width, height } = finding.boundingBox;
      const color = COLORS[names.indexOf(finding.className) % COLORS.length];
      if (finding.mask) context.drawImage(tinted(finding.mask, color), originX, originY, width, height);
      context.strokeStyle = color;
      context.strokeRect(originX, originY, width, height);
      tag(context, finding, originX - size / 10, originY - size * 1.5, color);
    }
  },

  mask(context, pixels, { width, height }) {
    const layer = new OffscreenCanvas(width, height);
    layer.getContext("2d")?.putImageData(imageData(pixels, width, height), 0, 0);
    context.globalAlpha = MASK_OPACITY;
    context.drawImage(layer, 0, 0, context.canvas.width, context.canvas.height);
  },

  picture(context, pixels, { width, height }) {
    Object.assign(context.canvas, { width, height });
    context.putImageData(imageData(pixels, width, height), 0, 0);
  },
};

/** @type {(mask: Mask, color: string) => OffscreenCanvas} */
function tinted({ width, height, data }, color) {
  const stencil = new ImageData(width, height);
  for (let pixel = 0; pixel < data.length; pixel++) stencil.data[4 * pixel + 3] = data[pixel] * 255 * TINT_OPACITY;
  const layer = canvas(width, height);
  layer.putImageData(stencil, 0, 0);
  Object.assign(layer, { globalCompositeOperation: "source-in", fillStyle: color }).fillRect(0, 0, width, height);
  return layer.canvas;
}

/** @param {CanvasRenderingContext2D} context */
const textSize = ({ canvas }) => Math.max(12, Math.round(Math.max(canvas.width, canvas.height) / 36));

/** @type {(pixels: Uint8Array<ArrayBuffer>, width: number, height: number) => ImageData} */
const imageData = ({ buffer, byteOffset, length }, width, height) =>
  new ImageData(new Uint8ClampedArray(buffer, byteOffset, length), width, height);

/** @type {(context: CanvasRenderingContext2D, finding: Finding, x: number, y: number, color: string) => void} */
function tag(context, { className, score }, x, y, color) {
  const size = textSize(context);
  context.font = `600 ${size}px system-ui, sans-serif`;
  context.textBaseline = "middle";
  const text = `${className} ${Math.round(score * 100)}%`;
  const width = context.measureText(text).width + size * 0.8;
  const left = Math.max(0, Math.min(x, context.canvas.width - width));
  const top = Math.max(0, y);
  context.fillStyle = color;
  context.fillRect(left, top, width, size * 1.5);
  context.fillStyle = "white";
  context.fillText(text, left + size * 0.4, top + size * 0.8);
}
