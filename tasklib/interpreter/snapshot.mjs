/**
 * Starts Pyodide, runs snapshot_state.py, and saves its memory as tasklib/interpreter/snapshot.js restores it.
 *
 * Usage: node snapshot.mjs PYODIDE_FOLDER INPUT_FOLDER OUTPUT_FOLDER
 */

import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const BLOCK_BYTES = 1024;
const ALLOCATOR_DOMAINS = [0, 1, 2];
/** Where Pyodide's own format says how long its header is. The memory follows that header. */
const HEADER_LENGTH_OFFSET = 4;

const [pyodideFolder, input, output] = process.argv.slice(2);
const importFile = (/** @type {string} */ path) => import(pathToFileURL(path).href);
// Node would print the line that threw, and all of Pyodide's glue is one line.
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});
process.env.TZ = "UTC"; // Nothing of this machine may stay in the memory.

/**
 * Have Python's allocators clear what they give, so that the parts of objects which are not in use compress.
 * @param {any} module
 * @returns {() => void} puts the usual allocators back
 */
function clearNewMemory(module) {
  /** @type {(context: number, old: number, size: number) => number} */
  function realloc(_, old, size) {
    const kept = old ? Math.min(module._malloc_usable_size(old), size) : 0;
    const address = module._realloc(old, size || 1);
    module.HEAPU8.fill(0, address + kept, address + module._malloc_usable_size(address));
    return address;
  }
  const malloc = (/** @type {number} */ context, /** @type {number} */ size) => realloc(context, 0, size);

  // A PyMemAllocatorEx is five pointers: a context, malloc, calloc, realloc and free. The domains share one.
  const [usual, clearing] = [module._malloc(20), module._malloc(20)];
  module._PyMem_GetAllocator(ALLOCATOR_DOMAINS[0], usual);
  module._PyMem_GetAllocator(ALLOCATOR_DOMAINS[0], clearing);
  module.HEAPU32[clearing / 4 + 1] = module.addFunction(malloc, "iii");
  module.HEAPU32[clearing / 4 + 3] = module.addFunction(realloc, "iiii");
  const use = (/** @type {number} */ allocator) => {
    for (const domain of ALLOCATOR_DOMAINS) module._PyMem_SetAllocator(domain, allocator);
  };
  use(clearing);
  return () => use(usual);
}

/**
 * Fill the free memory with zeros, which need not be saved. That is done by allocating all of it, cleared.
 * @param {any} module
 */
function clearFreeMemory(module) {
  const end = module._sbrk(0);
  const taken = [];
  for (let size = 65536; size >= 8; size /= 2) {
    do taken.push(module._calloc(size, 1));
    while (taken.at(-1) < end);
  }
  for (const address of taken) module._free(address);
  module.HEAPU8.fill(0, module._emscripten_stack_get_end(), module.stackSave());
}

/**
 * Find where the memory differs from what it holds before Python starts.
 * @type {(memory: Buffer, pristine: Buffer) => [start: number, end: number][]}
 */
function changedRanges(memory, pristine) {
  const before = Buffer.concat([pristine], memory.length);
  /** @type {[number, number][]} */
  const ranges = [];
  for (let start = 0; start < memory.length; start += BLOCK_BYTES) {
    const end = start + BLOCK_BYTES;
    if (memory.subarray(start, end).equals(before.subarray(start, end))) continue;
    const last = ranges.at(-1);
    if (last?.[1] === start) last[1] = end;
    else ranges.push([start, end]);
  }
  return ranges;
}

const { loadPyodide } = await importFile(`${pyodideFolder}/pyodide.mjs`);
const { default: createModule } = await importFile(`${pyodideFolder}/pyodide.asm.mjs`);
const { ENVIRONMENT, NUMPY_LIBRARY, linkingNumpy } = await importFile(`${input}/linking.mjs`);
const numpy = await WebAssembly.compile(readFileSync(`${input}/${NUMPY_LIBRARY}`));

let pristine = Buffer.alloc(0);
let table = {};
let stopClearing = () => {};

/** @type {(module: any, layout: object) => void} */
function onLinked(module, layout) {
  pristine = Buffer.from(module.HEAPU8);
  table = layout;
  module.onRuntimeInitialized = () => {
    stopClearing = clearNewMemory(module);
  };
}

const pyodide = await loadPyodide({
  _makeSnapshot: true,
  _sysExecutable: "python",
  // With a random hash seed, the snapshot's size would differ by kilobytes from one build to the next.
  env: { ...ENVIRONMENT, PYTHONHASHSEED: "0" },
  stdLibURL: `${input}/stdlib.zip`,
  createPyodideModule: linkingNumpy(createModule, numpy, { onLinked }),
  fsInit(/** @type {any} */ fs, /** @type {{sitePackages: string}} */ { sitePackages }) {
    writeFileSync(`${input}/${NUMPY_LIBRARY}`, ""); // It is linked already, but Python would keep a copy in memory.
    fs.mount(fs.filesystems.NODEFS, { root: `${input}/site-packages` }, sitePackages);
  },
});

pyodide.runPython(readFileSync(new URL("snapshot_state.py", import.meta.url), "utf8"));
const imported = pyodide.runPython("prepare()");

stopClearing();
clearFreeMemory(pyodide._module);
const snapshot = Buffer.from(pyodide.makeMemorySnapshot());
const headerLength = snapshot.readUInt32LE(HEADER_LENGTH_OFFSET);
const memory = snapshot.subarray(headerLength);
const ranges = changedRanges(memory, pristine);

writeFileSync(`${output}/imported.json`, imported);
writeFileSync(`${output}/header`, snapshot.subarray(0, headerLength));
writeFileSync(`${output}/layout.json`, JSON.stringify({ memoryLength: memory.length, table, ranges }));
writeFileSync(`${output}/memory`, Buffer.concat(ranges.map((range) => memory.subarray(...range))));
