/** The entry of dist/tasklib.js. That of dist/tasklib.mjs is generated, since it names every export. */

import { createApi } from "./api.js";

const here = new URL(".", /** @type {HTMLScriptElement} */ (document.currentScript).src).href;
const tasklib = createApi(() => ({ here }));

Object.assign(globalThis, { tasklib, tfTask: tasklib });
