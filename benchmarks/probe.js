/** A way into the script tag's Python, which it keeps to itself. It must run in the page. */

import { library } from "./timing.js";

export async function probed() {
  /** @type {any} */
  let module;
  // Pyodide sets this on its Emscripten module as it starts.
  Object.defineProperty(Object.prototype, "pyproxy_alloc_map", {
    configurable: true,
    set(value) {
      module = Object.defineProperty(this, "pyproxy_alloc_map", { value });
    },
  });
  const tasklib = await library("/dist/tasklib.mjs");
  tasklib.configure({ context: "page" });
  await tasklib.preload();
  return { tasklib, module, python: module.API.public_api };
}
