/**
 * Linking numpy into Pyodide before Python starts. A snapshot holds the memory, but not the table of functions that
 * the memory points into. So the table's layout is recorded with it, and copied when it is restored.
 * tasklib/interpreter/snapshot.mjs runs this file too, so it imports nothing.
 */

export const NUMPY_LIBRARY = "site-packages/numpy/_core/_multiarray_umath.cpython-314-wasm32-emscripten.so";

/** The modules have no docstrings, and numpy must know that. */
export const ENVIRONMENT = { PYTHONOPTIMIZE: "2" };

/**
 * Where functions lie in the table. Emscripten would work that out from their identities, on which engines disagree.
 * @typedef {object} Table
 * @property {Record<string, number>} slots by a function's name
 * @property {number} numpyStart where numpy's own part begins
 * @property {number} length
 */

/**
 * Wrap Pyodide's `createPyodideModule`.
 * @param {(settings: any) => Promise<any>} createModule
 * @param {WebAssembly.Module} numpy
 * @param {{table?: Table, onLinked?: (module: any, table: Table) => void}} options `table` is the layout to copy.
 *   `onLinked` is called before any of Pyodide's code has run.
 */
export function linkingNumpy(createModule, numpy, { table, onLinked }) {
  /** @param {any} module Emscripten turns the settings into its module. */
  return (module) =>
    new Promise((resolve, reject) => {
      const { instantiateWasm } = module;
      module.instantiateWasm = (/** @type {unknown} */ imports, /** @type {Function} */ receiveInstance) =>
        instantiateWasm(imports, (/** @type {WebAssembly.Instance} */ python, /** @type {unknown} */ compiled) => {
          try {
            skipUnusedAddresses(module, python, numpy);
            if (table) assignSlots(module, table);
            receiveInstance(python, compiled);
            const layout = link(module, numpy, table);
            onLinked?.(module, layout);
          } catch (error) {
            reject(error); // Pyodide would only log it, and wait for ever.
          }
        });
      createModule(module).then(resolve, reject);
    });
}

/** @type {(module: any, table: Table) => void} */
function assignSlots({ GOT: addresses }, { slots }) {
  for (const [name, slot] of Object.entries(slots)) {
    addresses[name] ??= new WebAssembly.Global({ value: "i32", mutable: true });
    addresses[name].value = slot;
  }
}

/** @type {(module: any, numpy: WebAssembly.Module, table?: Table) => Table} */
function link(module, numpy, table) {
  const path = `/lib/python3.14/${NUMPY_LIBRARY}`;
  /** @type {(name: string) => any} */
  const symbol = (name) => module.resolveGlobalSymbol(name).sym ?? module.preloadedWasm[path]?.[name];

  /** @type {(length: number) => void} */
  function fillTableUpTo(length) {
    const { wasmTable } = module;
    const first = wasmTable.length;
    if (first > length) throw new Error(`it was taken with ${length} functions, and there are ${first}`);
    wasmTable.grow(length - first);
    for (const [name, slot] of Object.entries(table?.slots ?? {})) {
      if (slot < first || slot >= length) continue;
      const found = symbol(name);
      const isJavaScript = Boolean(found.sig);
      wasmTable.set(slot, isJavaScript ? module.convertJsFunctionToWasm(found, found.sig) : found);
    }
  }

  if (table) fillTableUpTo(table.numpyStart);
  const numpyStart = module.wasmTable.length;
  module.preloadedWasm[path] = module.loadWebAssemblyModule(numpy, { nodelete: true }, path, {});
  if (table) {
    fillTableUpTo(table.length);
    return table;
  }
  const functions = Object.entries(module.GOT).filter(
    ([name, { value }]) => value && typeof symbol(name) === "function",
  );
  const slots = Object.fromEntries(functions.map(([name, { value }]) => [name, value]));
  return { slots, numpyStart, length: module.wasmTable.length };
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
