/** Putting back the memory that tasklib/vendoring/snapshot.mjs saved. */

/**
 * @import {Files} from "./packs.js"
 * @typedef {{memoryLength: number, tableLength: number, ranges: [start: number, end: number][]}} Layout
 */

/** @type {(files: Files) => Layout} */
const layoutOf = (files) => JSON.parse(new TextDecoder().decode(files["layout.json"]));

/**
 * The memory points into the table of functions, so it is of use only with the very same table.
 * @type {(module: any, files: Files) => void}
 */
export function checkTable(module, files) {
  const { tableLength } = layoutOf(files);
  if (module.wasmTable.length !== tableLength) {
    throw new Error(`it was taken with ${tableLength} functions, and there are ${module.wasmTable.length}`);
  }
}

/**
 * Write the parts of the memory that Python had changed. Pyodide then restores its own state from the header.
 * @type {(module: any, files: Files) => void}
 */
export function restoreMemory(module, files) {
  const { memoryLength, ranges } = layoutOf(files);
  if (module.HEAPU8.length < memoryLength) module.growMemory(memoryLength);

  // CPython calls C functions through a trampoline, which only some browsers can compile. So that stays as it is here.
  const trampoline = (module.__PyRuntime + module.HEAP32[module.__PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET / 4]) / 4;
  const ownTrampoline = module.HEAP32[trampoline];
  let offset = 0;
  for (const [start, end] of ranges) {
    module.HEAPU8.set(files.memory.subarray(offset, offset + end - start), start);
    offset += end - start;
  }
  module.HEAP32[trampoline] = ownTrampoline;

  // Pyodide would compile and run an import that the memory has behind it. snapshot_state.py says why that is slow.
  module.API.rawRun = () => [0, ""];
}
