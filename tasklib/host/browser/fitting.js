/** Drawing the result of a picture that is larger than a canvas may be. */

import { withinCanvas } from "./pictures.js";

/**
 * Give the result in the measures of a canvas that shows such a picture. For any other canvas, it stays as it is.
 * @type {(result: Record<string, any>, canvas: {width: number}) => Record<string, any>}
 */
export function fitted(result, canvas) {
  // A segmentation or an enlarged picture is a grid with a size of its own.
  if (result.width) return shrunk(result, withinCanvas(result.width, result.height)[0] / result.width);
  const { width, height } = result.pictureSize ?? {};
  const isShrunk = canvas.width < width && canvas.width === withinCanvas(width, height)[0];
  if (!isShrunk) return result;
  const scale = canvas.width / width;

  /** @type {(value: any, isPlace?: boolean) => any} */
  function scaled(value, isPlace) {
    if (typeof value === "number" && isPlace) return value * scale;
    if (Array.isArray(value)) return value.map((item) => scaled(item, isPlace));
    if (value?.constructor !== Object) return value;
    if (value.data) return shrunk(value, scale);
    const fields = Object.entries(value);
    return Object.fromEntries(fields.map(([name, item]) => [name, scaled(item, isPlace || /Box|points/.test(name))]));
  }
  return scaled(result);
}

/** @type {(grid: any, scale: number) => any} Each of its arrays keeps the nearest cells. */
function shrunk(grid, scale) {
  if (scale === 1) return grid;
  const [width, height] = [grid.width, grid.height].map((side) => Math.floor(side * scale + 1e-6) || 1);
  const small = { ...grid, width, height };
  for (const [name, values] of Object.entries(grid)) {
    const depth = values?.buffer && values.length / grid.width / grid.height;
    if (!depth) continue;
    small[name] = new values.constructor(width * height * depth).map((/** @type {0} */ _, /** @type {number} */ at) => {
      const cell = Math.floor(at / depth);
      const [row, column] = [Math.floor(cell / width), cell % width];
      return values[(Math.floor(row / scale) * grid.width + Math.floor(column / scale)) * depth + (at % depth)];
    });
  }
  return small;
}
