/** Putting the files of a runtime's packages to use. */

import { withMemoryExplained } from "../../host/browser/memory.js";
import { urlResolver } from "../../host/browser/network.js";
import { importModule } from "../../host/browser/scripts.js";
import { adapted } from "./adapting.js";

/**
 * @typedef {object} Package one file
 * @property {string} url
 * @property {Uint8Array<ArrayBuffer> | Promise<Uint8Array<ArrayBuffer>>} [bytes] absent for a script that the folder
 *   holds ready to run, and for WebAssembly that is `compiled` from its response
 * @property {() => Promise<WebAssembly.Module>} [compiled]
 * @property {number} [timeout]
 */

/**
 * Import an adapted script. Each call gives a new instance, so an engine that was lost can start afresh.
 * @type {(script: Package) => Promise<any>}
 */
export async function importPackage({ url, bytes, timeout }) {
  if (!bytes) return urlResolver.importOwn(url, timeout);
  return importModule(adapted(url, new TextDecoder().decode(await bytes)));
}

/** @type {(binary: Package) => Promise<WebAssembly.Module>} */
export const compile = async ({ bytes, compiled }) =>
  compiled?.() ?? WebAssembly.compile(/** @type {BufferSource} */ (await bytes));

/**
 * Start an Emscripten module on WebAssembly that is compiled already.
 * @type {(createModule: (settings: object) => Promise<any>, compiled: WebAssembly.Module, settings: object) => Promise<any>}
 */
export function instantiate(createModule, compiled, settings) {
  return new Promise((resolve, reject) => {
    /** @type {(imports: WebAssembly.Imports, receive: Function) => void} */
    function instantiateWasm(imports, receive) {
      WebAssembly.instantiate(compiled, imports)
        .then((instance) => receive(instance, compiled))
        .catch(reject);
    }
    createModule({ ...settings, instantiateWasm }).then(resolve, reject);
  }).catch((error) => {
    throw withMemoryExplained(error, "the engine");
  });
}
