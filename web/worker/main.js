/** The entry of python.mjs. A page can import it, or start it as a worker, whose name then says what to do. */

import { HELPER, serveAsHelper } from "../../tasklib/interpreter/gunzip.js";
import { serve } from "./python.js";

export { serve };

const role = "DedicatedWorkerGlobalScope" in globalThis && self.name;

if (role === HELPER) serveAsHelper();
if (role === "tasklib: Python") {
  serve(/** @type {any} */ (self));
  postMessage("started");
}
