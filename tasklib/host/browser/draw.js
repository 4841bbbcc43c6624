/** The browser's painter, which knows the shapes of results/shapes.py. native/drawing.py is its twin on CPython. */

import { changeBackground, stencilOf } from "./background.js";
import { InputError } from "./errors.js";
import { fitted } from "./fitting.js";
import { canvas, Picture, withinCanvas } from "./pictures.js";

/**
 * @import {Mask} from "./background.js"
 * @import {Region} from "./pictures.js"
 * @typedef {{kind: string, field: string}} Shape
 * @typedef {{color?: string, lineWidth?: number, labels?: boolean, background?: string | CanvasImageSource, hide?: string}} Options
 * @typedef {{className: string, score: number}} Finding
 * @typedef {object} Located
 * @property {Record<string, number>} boundingBox
 * @property {Mask} [mask]
 * @property {number[][]} [points]
 * @property {number[]} [visibility]
 * @property {number} [trackId]
 */

const COLORS = ["#00b37e", "#e5484d", "#3e7bfa", "#f59e0b", "#a855f7", "#06b6d4"];
const MASK_OPACITY = 0.6;
const TINT_OPACITY = 0.45;
const MOST_TAGS = 3;
/** With more points than this, it is a mesh, which gets thin lines and no dots. */
const MOST_DOTS = 100;
const LEAST_VISIBILITY = 0.5;

/**
 * With a source, the canvas takes its size and shows it underneath. Without, the shapes go over what is there.
 * @param {CanvasRenderingContext2D} context
 * @param {Record<string, any>} result
 * @param {Shape[]} shapes
 * @param {CanvasImageSource} [source]
 * @param {Options} [options]
 */
export function paint(context, result, shapes, source, options = {}) {
  const { color, background, hide } = options;
  if (color) checkColor(context, color, "color");
  if (typeof background === "string" && background !== "blur" && background !== "remove") {
    checkColor(context, background, "background");
  }
  if (typeof hide === "string" && hide !== "blur" && hide !== "pixelate") checkColor(context, hide, "hide");
  if (hide && !result.objects) throw new InputError("`hide` needs a result with objects.");
  if (source && source !== context.canvas) {
    const picture = new Picture(source);
    const [width, height] = withinCanvas(picture.width, picture.height);
    Object.assign(context.canvas, { width, height });
    context.drawImage(source, 0, 0, width, height);
  }
  result = fitted(result, context.canvas);
  if (hide) {
    for (const { boundingBox } of result.objects) cover(context, boundingBox, hide);
    for (const box of result.lostBoxes ?? []) cover(context, box, hide);
  }
  if (background) return changeBackground(context, result, background);
  if (hide) return;
  const painter = /** @type {any} */ (new Painter(context, result, options));
  for (const { kind, field } of shapes) {
    context.save();
    painter[kind](result[field]);
    context.restore();
  }
}

/**
 * A Gaussian blur can be partly undone. This one keeps only a few colours, as pixelation does.
 * The margin and the number of cells are those of native/drawing.py.
 * @type {(context: CanvasRenderingContext2D, box: Record<string, number>, hide: string) => void}
 */
function cover(context, { originX, originY, width, height }, hide) {
  /** @type {Region} */
  const region = [originX - width / 3, originY - height / 3, (width * 5) / 3, (height * 5) / 3];
  const cells = canvas(2, 2);
  cells.fillRect(0, 0, 2, 2); // Nothing may show through a clear colour, or a clear canvas.
  Object.assign(cells, { imageSmoothingQuality: "high", fillStyle: hide });
  if (hide !== "blur" && hide !== "pixelate") cells.fillRect(0, 0, 2, 2);
  else cells.drawImage(context.canvas, ...region, 0, 0, 2, 2);
  context.save();
  context.imageSmoothingEnabled = hide !== "pixelate";
  context.drawImage(cells.canvas, ...region);
  context.restore();
}

/**
 * A canvas ignores a colour that it cannot read, and keeps the last one.
 * @type {(context: CanvasRenderingContext2D, color: string, option: string) => void}
 */
function checkColor(context, color, option) {
  context.save();
  const [one, other] = ["black", "white"].map((last) => {
    context.fillStyle = last;
    context.fillStyle = color;
    return context.fillStyle;
  });
  context.restore();
  if (one !== other) throw new InputError(`\`${option}\` "${color}" is not a colour. Write it as "teal" or "#00b37e".`);
}

/** It has a method for each kind of shape. */
class Painter {
  #context;
  #result;
  #options;
  #size;
  /** @type {{left: number, right: number, top: number}[]} */
  #tags = [];

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Record<string, any>} result
   * @param {Options} options
   */
  constructor(context, result, options) {
    this.#context = context;
    this.#result = result;
    this.#options = options;
    this.#size = Math.max(12, Math.round(Math.max(context.canvas.width, context.canvas.height) / 36));
  }

  /** @param {Finding[]} findings */
  tags(findings) {
    for (const [row, finding] of findings.slice(0, MOST_TAGS).entries()) {
      this.#tag(finding, this.#size / 2, this.#size * (0.5 + 1.7 * row), this.#options.color ?? "#000b");
    }
  }

  /** @param {(Finding & Located)[]} findings */
  boxes(findings) {
    const colored = this.#colored(findings);
    // The best comes last, and so lies on top.
    for (const { finding, color } of colored.toReversed()) {
      const { originX, originY, width, height } = finding.boundingBox;
      if (finding.mask) {
        this.#context.globalAlpha = TINT_OPACITY;
        this.#context.drawImage(stencilOf(finding.mask, color), Math.round(originX), Math.round(originY));
        this.#context.globalAlpha = 1;
      }
      Object.assign(this.#context, { strokeStyle: color, lineWidth: this.#lineWidth(5) });
      this.#context.strokeRect(originX, originY, width, height);
      this.#skeleton(finding, color);
    }
    this.#tagsAbove(colored);
  }

  /** @param {(Finding & Located)[]} findings */
  points(findings) {
    const colored = this.#colored(findings);
    for (const { finding, color } of colored.toReversed()) this.#skeleton(finding, color);
    this.#tagsAbove(colored);
  }

  /** @param {Uint8Array<ArrayBuffer>} pixels */
  mask(pixels) {
    const layer = new OffscreenCanvas(this.#result.width, this.#result.height);
    layer.getContext("2d")?.putImageData(this.#imageData(pixels), 0, 0);
    this.#context.globalAlpha = MASK_OPACITY;
    this.#context.drawImage(layer, 0, 0, this.#context.canvas.width, this.#context.canvas.height);
  }

  /** @param {Uint8Array<ArrayBuffer>} pixels */
  picture(pixels) {
    Object.assign(this.#context.canvas, { width: this.#result.width, height: this.#result.height });
    this.#context.putImageData(this.#imageData(pixels), 0, 0);
  }

  /** @param {Uint8Array<ArrayBuffer>} pixels */
  #imageData({ buffer, byteOffset, length }) {
    return new ImageData(new Uint8ClampedArray(buffer, byteOffset, length), this.#result.width, this.#result.height);
  }

  /** @param {number} partsOfTextSize */
  #lineWidth(partsOfTextSize) {
    return this.#options.lineWidth ?? this.#size / partsOfTextSize;
  }

  /**
   * In a stream an object keeps its colour. Otherwise each class has one.
   * @param {(Finding & Located)[]} findings
   */
  #colored(findings) {
    const names = [...new Set(findings.map((finding) => finding.className))];
    return findings.map((finding) => {
      const number = finding.trackId ? finding.trackId - 1 : names.indexOf(finding.className);
      return { finding, color: this.#options.color ?? COLORS[number % COLORS.length] };
    });
  }

  /** @type {(finding: Located, color: string) => void} */
  #skeleton({ points = [], visibility }, color) {
    const context = this.#context;
    const edges = points.length ? (this.#result.edges ?? []) : [];
    const isSeen = (/** @type {number} */ index) => (visibility?.[index] ?? 1) >= LEAST_VISIBILITY;
    const isMesh = points.length > MOST_DOTS && edges.length > 0;
    const lineWidth = this.#lineWidth(isMesh ? 40 : 7);
    Object.assign(context, { strokeStyle: color, fillStyle: "white", lineWidth, lineCap: "round" });
    context.beginPath();
    for (const [start, end] of edges) {
      if (!isSeen(start) || !isSeen(end)) continue;
      context.moveTo(points[start][0], points[start][1]);
      context.lineTo(points[end][0], points[end][1]);
    }
    context.stroke();
    context.lineWidth = 1;
    for (const [index, [x, y]] of isMesh ? [] : points.entries()) {
      if (!isSeen(index)) continue;
      context.beginPath();
      context.arc(x, y, points.length > MOST_DOTS ? 1 : lineWidth + 1, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    }
  }

  /** @param {{finding: Finding & Located, color: string}[]} colored */
  #tagsAbove(colored) {
    for (const { finding, color } of colored) {
      const { originX, originY } = finding.boundingBox;
      this.#tag(finding, originX - this.#size / 10, originY - this.#size * 1.5, color);
    }
  }

  /**
   * Put it as near below its place as it can go without covering another.
   * @type {(finding: Finding, x: number, y: number, color: string) => void}
   */
  #tag({ className, score }, x, y, color) {
    if (this.#options.labels === false) return;
    const [context, size, height] = [this.#context, this.#size, this.#size * 1.5];
    context.font = `600 ${size}px system-ui, sans-serif`;
    context.textBaseline = "middle";
    const text = `${className} ${Math.round(score * 100)}%`;
    const width = context.measureText(text).width + size * 0.8;
    const left = Math.max(0, Math.min(x, context.canvas.width - width));
    const inTheWay = this.#tags.filter((other) => other.left < left + width && left < other.right);
    let top = Math.max(0, y);
    for (const other of inTheWay.sort((a, b) => a.top - b.top)) {
      if (Math.abs(other.top - top) < height) top = other.top + height;
    }
    this.#tags.push({ left, right: left + width, top });
    context.fillStyle = color;
    context.fillRect(left, top, width, height);
    context.fillStyle = "white";
    context.fillText(text, left + size * 0.4, top + size * 0.8);
  }
}
