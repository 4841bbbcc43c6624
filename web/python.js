/** The far end of a connection, in a worker or the page: it boots Pyodide and hands requests to bridge.py. */

import manifest from "#manifest" with { type: "json" };
import { DownloadError } from "../tasklib/host/errors.js";
import * as network from "../tasklib/host/network.js";
import { prefetch } from "./prefetch.js";

/** @import {Progress} from "../tasklib/host/network.js" */

const here = new URL(".", import.meta.url).href;

/** @type {Promise<any> | undefined} */
let booting;

/** @param {MessagePort} port */
export function serve(port) {
  /** @type {Map<number, () => void>} For each request under way, how to free what it holds. */
  const running = new Map();
  /** @type {any} */
  let bridge;

  /** @param {number} number */
  function finish(number) {
    running.get(number)?.();
    running.delete(number);
  }

  /** @type {(number: number, request: any) => Promise<void>} */
  async function beginLoad(number, request) {
    const downloads = new AbortController();
    running.set(number, () => downloads.abort());
    if (request.wantsProgress) {
      request.options.onProgress = advancing((progress) => port.postMessage({ number, progress }));
    }
    const { onProgress } = request.options;
    booting ??= boot(onProgress);
    prefetch(request, `${here}npm/`, { signal: downloads.signal, onProgress });
    bridge = await booting;
  }

  port.onmessage = async ({ data: { number, kind, request } }) => {
    /** @type {(json: string, arrays: Uint8Array[]) => void} */
    const reply = (json, arrays) => {
      const buffers = arrays.map((array) => array.buffer);
      port.postMessage({ number, json, arrays }, buffers);
      finish(number);
    };
    try {
      if (kind === "abort") {
        bridge?.cancel(number);
        return finish(number);
      }
      if ("handle" in request) running.set(number, () => request.batch?.[0]?.[0]?.close?.());
      else await beginLoad(number, request);
      if (running.has(number)) bridge.start(number, kind, request, reply);
    } catch (error) {
      booting = undefined;
      const { name, message } = /** @type {Error} */ (error);
      port.postMessage({ number, fatal: { name, message } });
    }
  };
}

/**
 * A download that was prefetched is reported twice over, from here and from Python.
 * @param {(progress: Progress) => void} report
 */
function advancing(report) {
  /** @type {Map<string, string>} */
  const latest = new Map();
  return (/** @type {Progress} */ { file, loaded, total = null }) => {
    if (latest.get(file) === `${loaded}/${total}`) return;
    latest.set(file, `${loaded}/${total}`);
    report({ file, loaded, total });
  };
}

/** @param {((progress: Progress) => void) | undefined} onProgress */
async function boot(onProgress) {
  const indexURL = `${here}pyodide/`;
  const scope = new AbortController();
  try {
    const [pyodide, , ...wheels] = await Promise.all([
      import(`${indexURL}pyodide.mjs`).then(({ loadPyodide }) => loadPyodide({ indexURL })),
      checkWasm(`${indexURL}pyodide.asm.wasm`),
      ...manifest.wheels.map((name) => network.download(indexURL + name, { signal: scope.signal, onProgress })),
    ]);
    const extractDir = pyodide.pyimport("site").getsitepackages()[0];
    for (const wheel of wheels) pyodide.unpackArchive(wheel, "zip", { extractDir });
    pyodide.registerJsModule("_tasklib_web", {
      network,
      importModule: (/** @type {string} */ url) => import(url),
    });
    return pyodide.pyimport("tasklib.bridge").Bridge(`${here}npm/`);
  } catch (cause) {
    if (cause instanceof DownloadError) throw cause;
    const reason = /** @type {Error} */ (cause).message.trim().split("\n").at(-1);
    throw new DownloadError(`Python could not start from ${indexURL}: ${reason}. Serve the whole of dist/.`);
  } finally {
    scope.abort();
  }
}

/**
 * Pyodide waits for ever on an interpreter that it cannot get.
 * @param {string} url
 */
async function checkWasm(url) {
  const { ok, status, headers } = await fetch(url, { method: "HEAD" });
  if (!ok && status !== 405)
    throw new DownloadError(`Could not download ${url}: HTTP ${status}. Serve the whole of dist/.`);
  if (ok && headers.get("content-type") !== "application/wasm") {
    throw new DownloadError(`${url} is served as ${headers.get("content-type")}. Serve it as application/wasm.`);
  }
}
