/** Putting back the memory that tasklib/interpreter/snapshot.mjs saved. */

/**
 * @import {Files} from "./packs.js"
 * @typedef {{memoryLength: number, table: import("./linking.js").Table, ranges: [start: number, end: number][]}} Layout
 */

/** @type {(files: Files) => Layout | undefined} Undefined for a pack that holds no snapshot. */
export const layoutOf = (files) => files["layout.json"] && JSON.parse(new TextDecoder().decode(files["layout.json"]));

/**
 * Write the parts of the memory that Python had changed. Pyodide then restores its own state from the header.
 * @type {(module: any, memory: Uint8Array, layout: Layout) => void}
 */
export function restoreMemory(module, memory, { memoryLength, ranges }) {
  if (module.HEAPU8.length < memoryLength) module.growMemory(memoryLength);

  // CPython calls C functions through a trampoline, which only some browsers can compile. So that stays as it is here.
  const trampoline = (module.__PyRuntime + module.HEAP32[module.__PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET / 4]) / 4;
  const ownTrampoline = module.HEAP32[trampoline];
  let offset = 0;
  for (const [start, end] of ranges) {
    module.HEAPU8.set(memory.subarray(offset, offset + end - start), start);
    offset += end - start;
  }
  module.HEAP32[trampoline] = ownTrampoline;

  // Pyodide would compile and run an import that the memory has behind it. snapshot_state.py says why that is slow.
  module.API.rawRun = () => [0, ""];
}
