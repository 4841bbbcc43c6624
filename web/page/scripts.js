/** Running the page's two other scripts, python.mjs and sound.mjs. */

import { blobOf } from "../../tasklib/host/browser/cache.js";
import { DownloadError } from "../../tasklib/host/browser/errors.js";
import { blobAddress } from "../../tasklib/host/browser/scripts.js";

let failedImports = 0;

/**
 * Run a script from its address. Offline, run the copy that the worker has put into the cache.
 * @template T
 * @param {import("./connection.js").Home} home
 * @param {string} name
 * @param {(url: string) => Promise<T>} [run]
 * @returns {Promise<T>}
 */
export async function runScript({ here, assets, advice = "" }, name, run = importAfresh) {
  const url = assets?.[name] ?? here + name;
  try {
    return await run(url).catch(async (error) => {
      const copy = await blobOf(url);
      if (!copy) throw error;
      return run(blobAddress(copy));
    });
  } catch (cause) {
    const usual = "Serve the whole folder, as JavaScript and with CORS, and check the Content-Security-Policy.";
    throw new DownloadError(`Could not run ${url}. ${advice}${usual}`, { cause });
  }
}

/** @type {(url: string) => Promise<any>} */
export function importAfresh(url) {
  // A browser remembers a module that failed, unless its address differs.
  const fresh = failedImports ? `${url}#${failedImports}` : url;
  return import(/* @vite-ignore */ /* webpackIgnore: true */ fresh).catch((error) => {
    failedImports++;
    throw error;
  });
}

/**
 * Start python.mjs as a worker, and wait until it greets.
 * @type {(url: string) => Promise<Worker>}
 */
export async function startWorker(url) {
  // A worker's own script must be of the page's origin, and in an isolated page have its headers. A blob is and has.
  // A file: page may start only a classic worker. Pyodide refuses those, and knows them by `importScripts`.
  const throughBlob = () =>
    greeting(blobAddress(`importScripts=()=>{throw Error()};import(${JSON.stringify(url)}).catch(reportError)`));
  return url.startsWith(`${origin}/`) ? greeting(url, "module").catch(throughBlob) : throughBlob();
}

/** @type {(url: string, type?: WorkerType) => Promise<Worker>} */
function greeting(url, type) {
  return new Promise((resolve, reject) => {
    const worker = new Worker(url, { type, name: "tasklib: Python" });
    worker.onmessage = () => resolve(worker);
    worker.onerror = (event) => {
      event.preventDefault();
      worker.terminate();
      reject(event);
    };
  });
}
