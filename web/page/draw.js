/** `tasklib.draw`. A result is a plain object that a caller may have copied or made, so its fields tell its type. */

import { paint } from "../../tasklib/host/browser/draw.js";
import { InputError } from "../../tasklib/host/browser/errors.js";
import { classOf } from "../../tasklib/host/browser/pictures.js";
import { checkOptions } from "./options.js";

/**
 * @import {Shape} from "../../tasklib/host/browser/draw.js"
 * @typedef {{fields: string[], shapes: Shape[]}} Drawing a type of result that can be drawn
 */

/**
 * @param {Drawing[]} drawings
 * @param {any} result
 * @returns {Shape[] | undefined} those of the type that it is most like, among the types whose shapes it has
 */
export function shapesOf(drawings, result) {
  const likeness = (/** @type {Drawing} */ { fields }) => fields.filter((field) => field in result).length;
  const possible = drawings.filter(({ shapes }) => shapes.every(({ field }) => result?.[field]));
  return possible.toSorted((a, b) => likeness(b) - likeness(a))[0]?.shapes;
}

/** @type {Record<string, [expected: string, isValid: (value: any) => boolean]>} */
const OPTIONS = {
  color: ["a colour", (value) => typeof value === "string"],
  lineWidth: ["a number above 0", (value) => Number.isFinite(value) && value > 0],
  labels: ["true or false", (value) => typeof value === "boolean"],
  hide: ['"blur", "pixelate" or a colour', (value) => typeof value === "string"],
  background: ['"blur", "remove", a colour or a picture', (value) => typeof value === "string" || isDrawable(value)],
};

/** @param {unknown} value */
const isDrawable = (value) => /Canvas|ImageBitmap|ImageElement|Video/.test(classOf(value));

/**
 * @param {Drawing[]} drawings
 * @param {HTMLCanvasElement | OffscreenCanvas} canvas
 * @param {any} result
 * @param {any} [picture] or the options, if there is no picture
 * @param {any} [options]
 */
export function draw(drawings, canvas, result, picture, options) {
  const context = /** @type {CanvasRenderingContext2D | undefined} */ (canvas?.getContext?.("2d"));
  if (!context) throw new InputError("draw takes a 2D canvas, then a result, then the picture if you like.");
  const shapes = shapesOf(drawings, result);
  if (!shapes) throw new InputError("draw takes a picture's result.");
  if (classOf(picture) === "Object" && options === undefined) [picture, options] = [undefined, picture];
  const replacesPicture = shapes.some(({ kind }) => kind === "picture");
  paint(context, result, shapes, replacesPicture ? undefined : picture, checked(options));
}

/** @param {unknown} given */
function checked(given) {
  const options = checkOptions(given);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(OPTIONS, name)) {
      throw new InputError(`\`${name}\` is not an option of draw. It takes ${Object.keys(OPTIONS).join(", ")}.`);
    }
    const [expected, isValid] = OPTIONS[name];
    if (!isValid(value)) throw new InputError(`\`${name}\` must be ${expected}.`);
  }
  return options;
}
