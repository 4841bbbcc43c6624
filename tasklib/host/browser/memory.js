/** Telling a refusal of memory from other failures. */

import { BackendError } from "./errors.js";

/**
 * Give the error itself, or in its place a plain one if WebAssembly was refused its memory.
 * @param {unknown} error
 * @param {string} whose
 */
export function withMemoryExplained(error, whose) {
  if (!/out of memory|(could not|cannot|failed to) (allocate|reserve).* memory/i.test(String(error))) return error;
  const advice =
    "Close other tabs. If it is ONNX on iOS 17, which refuses the 4 GB that ONNX always reserves, use a TFLite model";
  return new BackendError(`This device refused ${whose} the memory that it asked for. ${advice}.`, { cause: error });
}
