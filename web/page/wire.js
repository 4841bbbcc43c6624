/** Putting Python's answers together again. tasklib/bridge/wire.py takes them apart. */

import { errors, TasklibError } from "../../tasklib/host/browser/errors.js";

/** @typedef {[step: "array" | "clamped" | "nested" | "rows" | "error", path: (string | number)[]]} Step */

/**
 * @param {string} json
 * @param {ArrayBufferView<ArrayBuffer>[]} arrays in the order in which the steps use them
 * @returns {{value?: any, error?: {name: string, message: string}}}
 */
export function decode(json, arrays) {
  /** @type {{steps?: Step[]}} */
  const { steps = [], ...answer } = JSON.parse(json);
  let used = 0;
  for (const [step, path] of steps) {
    const owner = path.slice(0, -1).reduce((at, key) => at[key], /** @type {any} */ (answer));
    const key = path[path.length - 1];
    if (step === "rows") owner[key] = rowsOf(owner[key]);
    else if (step === "error") owner[key] = revive(owner[key]);
    else if (step === "clamped") owner[key] = new Uint8ClampedArray(arrays[used++].buffer);
    else if (step === "nested") owner[key] = nested(/** @type {any} */ (arrays[used++]), owner[key]);
    else owner[key] = arrays[used++];
  }
  return answer;
}

/** @type {(numbers: ArrayLike<number>, length: number) => number[][]} */
function nested(numbers, length) {
  const rows = [];
  for (let start = 0; start < numbers.length; start += length) {
    const row = [];
    for (let at = start; at < start + length; at++) row.push(numbers[at]);
    rows.push(row);
  }
  return rows;
}

/** @param {Record<string, ArrayLike<unknown>>} columns */
function rowsOf(columns) {
  const names = Object.keys(columns);
  return Array.from(columns[names[0]], (_, index) => {
    /** @type {Record<string, unknown>} */
    const row = {};
    for (const name of names) row[name] = columns[name][index];
    return row;
  });
}

/** @param {{name: string, message: string}} error */
export function revive({ name, message }) {
  const kinds = /** @type {Record<string, typeof TasklibError>} */ (errors);
  return new (kinds[name] ?? TasklibError)(message);
}
