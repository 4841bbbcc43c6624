/** Making ES modules of the runtimes' scripts, and changing them in the places where they offer no setting. */

import { patch, withGiven } from "../../host/browser/adapting.js";

/**
 * @param {string} name the script's address, or its path in jsDelivr's layout
 * @param {string} source
 */
export function adapted(name, source) {
  if (name.includes("@tensorflow/")) return withGiven(tfjsPackage(name, source));
  if (!name.includes("@litertjs/")) return withGiven(source);
  return withGiven(name.endsWith("/index.js") ? liteRtLibrary(name, source) : liteRtGlue(name, source));
}

/** @type {(name: string, source: string) => string} */
function liteRtLibrary(name, source) {
  // Its loader calls `importScripts`, which module workers lack.
  source = patch(
    name,
    source,
    /^import \{ createWasmLib \}.*$/m,
    "const createWasmLib = (Lib) => new Lib(given.wasm);",
  );
  // It asks for a GPU whatever the backend.
  const environment = "given.usesGpu ? $& : new Environment({ webGpuDevice: null })";
  source = patch(name, source, "await Environment.create()", environment);
  // It refuses the types that its table lacks, so the table is opened for additions.
  return patch(name, source, "var DATATYPES = Object.freeze(", "export var DATATYPES = (");
}

/** @type {(name: string, source: string) => string} */
function liteRtGlue(name, source) {
  // Its threads start from this same script.
  if (name.includes("threaded")) source = patch(name, source, /"name": "em-pthread"/g, '$&, type: "module"');
  return `const module = {}, exports = {};\n${source}\nexport default module.exports;`;
}

/** @type {(name: string, source: string) => string} Its export `run` takes what a CommonJS script is given. */
function tfjsPackage(name, source) {
  // The packages find each other through two globals, which the page's own TFJS would also use.
  const globals = /\.(_tfengine|_tfGlobals)\b/g;
  if (name.includes("/tfjs-core@") || source.search(globals) >= 0) {
    source = patch(name, source, globals, '["$1" + given.suffix]');
  }
  return `export function run(module, exports, require) {${source}\n}`;
}
