/** Starting Pyodide from files that we have downloaded, so that they are checked and cached, and a failure is no hang. */

import { BackendError } from "../host/browser/errors.js";
import { gunzip, gunzipInWorker } from "./gunzip.js";
import { ENVIRONMENT, linkingNumpy, NUMPY_LIBRARY } from "./linking.js";
import { filesIn, install } from "./packs.js";
import { layoutOf, restoreMemory } from "./snapshot.js";

/**
 * @typedef {Promise<Uint8Array<ArrayBuffer>>} Download
 * @typedef {{loader: Promise<any>, glue: Promise<any>, wasm: Promise<() => Promise<WebAssembly.Module>>, numpy: Download, pack: Download}} Downloads
 *   Pyodide's three files, numpy's library, and one of our packs of modules
 */

/** The smallest WebAssembly module: its magic number and its version. */
const EMPTY_WASM = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0);

/**
 * Each file is put to use as soon as it has arrived.
 * @param {Downloads} downloads
 * @param {object} lock Pyodide's lock file, with no packages
 * @returns {Promise<any>} Pyodide, with the pack's modules installed, and its snapshot restored if it has one
 */
export async function startPyodide({ loader, glue, wasm, numpy: library, pack }, lock) {
  const unpacked = gunzipInWorker(pack).then(filesIn);
  const [{ loadPyodide, given }, { default: createModule }, interpreter, numpy, files] = await Promise.all([
    loader,
    glue,
    wasm.then((compile) => compile()),
    library.then(gunzip).then((files) => WebAssembly.compile(filesIn(files)[NUMPY_LIBRARY])),
    unpacked,
  ]).catch(explainRefusal);
  performance.mark("tasklib: Python compiled");
  given.fetch = async () => ({ ok: true, arrayBuffer: () => files["stdlib.zip"] });
  /** @type {Promise<never>} Pyodide would only log that, and wait for ever. */
  const refusal = new Promise((_, reject) => {
    given.instantiate = (/** @type {unknown} */ _, /** @type {WebAssembly.Imports} */ imports) =>
      WebAssembly.instantiate(interpreter, imports).then((instance) => ({ module: interpreter, instance }), reject);
  });

  const layout = layoutOf(files);
  const createLinked = linkingNumpy(createModule, numpy, { table: layout?.table });
  const pyodide = await loadPyodide({
    indexURL: "https://tasklib.invalid/",
    lockFileContents: lock,
    env: { ...ENVIRONMENT },
    _loadSnapshot: files.header?.slice(),
    async createPyodideModule(/** @type {unknown} */ settings) {
      const module = await Promise.race([createLinked(settings), refusal]);
      // Nothing here waits without `await`, and being ready for that costs each callback a turn of the event loop.
      module.jspiSupported = false;
      if (layout) restoreMemory(module, files.memory, layout);
      performance.mark("tasklib: Python instantiated");
      return module;
    },
  });
  install(pyodide, files);
  return pyodide;
}

/**
 * Throw an error again, or in its place the reason, if the page forbids what Python needs.
 * @param {unknown} error
 * @returns {Promise<never>}
 */
async function explainRefusal(error) {
  try {
    await WebAssembly.compile(EMPTY_WASM);
  } catch (cause) {
    const advice = "Its Content-Security-Policy must allow 'wasm-unsafe-eval' in script-src.";
    throw new BackendError(`Python may not run in this page. ${advice}`, { cause });
  }
  throw error;
}
