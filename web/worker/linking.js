/**
 * Linking numpy into Pyodide before Python starts. A snapshot holds the memory, but not the table of functions that
 * the memory points into. Linked this early, numpy has the same place in both under Node and in every browser.
 * tasklib/vendoring/snapshot.mjs runs this file too, so it imports nothing.
 */

export const NUMPY_LIBRARY = "site-packages/numpy/_core/_multiarray_umath.cpython-314-wasm32-emscripten.so";

/** The modules have no docstrings, and numpy must know that. */
export const ENVIRONMENT = { PYTHONOPTIMIZE: "2" };

/**
 * Wrap Pyodide's `createPyodideModule`.
 * @param {(settings: any) => Promise<any>} createModule
 * @param {WebAssembly.Module} numpy
 * @param {(module: any) => void} [onLinked] is called before any of Pyodide's code has run
 */
export function linkingNumpy(createModule, numpy, onLinked) {
  /** @param {any} module Emscripten turns the settings into its module. */
  return (module) =>
    new Promise((resolve, reject) => {
      const { instantiateWasm } = module;
      module.instantiateWasm = (/** @type {unknown} */ imports, /** @type {Function} */ receiveInstance) =>
        instantiateWasm(imports, (/** @type {WebAssembly.Instance} */ python, /** @type {unknown} */ compiled) => {
          try {
            skipUnusedAddresses(module, python, numpy);
            receiveInstance(python, compiled);
            const path = `/lib/python3.14/${NUMPY_LIBRARY}`;
            module.preloadedWasm[path] = module.loadWebAssemblyModule(numpy, { nodelete: true }, path, {});
            onLinked?.(module);
          } catch (error) {
            reject(error); // Pyodide would only log it, and wait for ever.
          }
        });
      createModule(module).then(resolve, reject);
    });
}

/**
 * Emscripten gives each of Python's 7,000 functions an address in case a library asks for it, and compiles a small
 * module for each of OpenGL's. numpy is the only library here, so all that it does not ask for are marked as done.
 * @type {(module: any, python: WebAssembly.Instance, numpy: WebAssembly.Module) => void}
 */
function skipUnusedAddresses({ GOT: addresses }, python, numpy) {
  for (const name of Object.keys(addresses)) {
    if (name.startsWith("emscripten_gl")) addresses[name].value = 0;
  }
  const wanted = new Set(WebAssembly.Module.imports(numpy).map(({ name }) => name));
  const done = { value: 0 };
  for (const name of Object.keys(python.exports)) {
    if (!wanted.has(name)) addresses[name] ??= done;
  }
}
