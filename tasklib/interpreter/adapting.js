/** Changing Pyodide's two scripts, so that they start from files that we have downloaded. */

import { patch, withGiven } from "../host/browser/adapting.js";

/** @type {(name: string, source: string) => string} */
export function adapted(name, source) {
  if (name.endsWith("/pyodide.mjs")) {
    source = patch(name, source, /([^.\w])fetch\(/g, "$1given.fetch(");
    source = patch(name, source, "WebAssembly.instantiateStreaming(", "given.instantiate(");
  }
  return withGiven(source);
}
