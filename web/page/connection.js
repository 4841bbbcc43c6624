/** The near end of a connection to Python: requests out, promises settled. */

import * as errors from "../../tasklib/host/browser/errors.js";
import { scriptBlob } from "../../tasklib/host/browser/scripts.js";
import { decode, revive } from "./wire.js";

/**
 * @import {Progress} from "../types.js"
 * @typedef {{signal?: AbortSignal, onProgress?: (progress: Progress) => void, transfer?: Transferable[]}} Extras
 * @typedef {{here: string, assets?: Record<string, string>, build?: string}} Home
 *   the folder, where a bundler put its files, and which build of tasklib the page has
 * @typedef {Extras & {resolve: (value: any) => void, reject: (reason: unknown) => void}} Call
 */

let failedImports = 0;

/** In a page that was opened from disk, WebKit lets no worker import a blob, and that is how every package is run. */
function workersCanImport() {
  return location.protocol !== "file:" || !navigator.vendor?.startsWith("Apple");
}

export class Connection {
  /** @type {Error | undefined} Once set, the connection is of no more use. */
  failure;
  /** @type {Map<number, Call>} */
  #calls = new Map();
  #count = 0;
  #port;
  /** @type {Worker | undefined} */
  #worker;

  /**
   * @param {Home} home
   * @param {"worker" | "page"} context
   */
  constructor(home, context) {
    const url = home.assets?.["python.mjs"] ?? `${home.here}python.mjs`;
    this.#port =
      context === "page" || !workersCanImport() ? this.#serveInPage(url, home) : this.#startWorker(url, home);
    this.#port.onmessage = (/** @type {MessageEvent} */ { data }) => {
      // A worker that is killed sends no event, but it does let go of its locks.
      if (data.lock) navigator.locks.request(data.lock, () => this.#died("it was stopped"));
      else if (data.failedImport) this.#unreachable(url, data.failedImport.message);
      else this.#receive(data);
    };
  }

  /** @type {(url: string, home: Home) => MessagePort} */
  #serveInPage(url, home) {
    const { port1, port2 } = new MessageChannel();
    // A browser remembers a module that failed, unless its address differs.
    const fresh = failedImports ? `${url}?${failedImports}` : url;
    import(/* @vite-ignore */ /* webpackIgnore: true */ fresh).then(
      ({ serve }) => serve(port2, home),
      ({ message }) => {
        failedImports++;
        this.#unreachable(url, message);
      },
    );
    return port1;
  }

  /**
   * Messages go to the worker itself, since Chromium copies all that is transferred through a MessageChannel.
   * @type {(url: string, home: Home) => Worker}
   */
  #startWorker(url, home) {
    // A worker's own script must be of the page's origin, which a blob is. What it imports need not be.
    // A file: page may start only a classic worker. Pyodide refuses those, and knows them by `importScripts`.
    const script = `importScripts = () => { throw new TypeError("importScripts is not available"); };
      const lock = "tasklib " + Math.random();
      navigator.locks?.request(lock, () => new Promise(() => postMessage({ lock }))).catch(() => {});
      const early = [];
      onmessage = (event) => early.push(event);
      import(${JSON.stringify(url)}).then(
        ({ serve }) => {
          serve(self, ${JSON.stringify(home)});
          for (const event of early.splice(0)) onmessage(event);
        },
        ({ message }) => postMessage({ failedImport: { message } }),
      );`;
    this.#worker = new Worker(URL.createObjectURL(scriptBlob(script)), { name: "tasklib" });
    this.#worker.onerror = ({ message }) => (message ? this.#died(message) : this.#unreachable(url));
    return this.#worker;
  }

  /**
   * @param {string} kind a method of bridge/requests.py
   * @param {object} request
   * @param {Extras} [extras]
   * @returns {Promise<any>}
   */
  call(kind, request, { signal, onProgress, transfer = [] } = {}) {
    const number = ++this.#count;
    const abort = () => {
      this.#port.postMessage({ number, kind: "abort" });
      this.#calls.get(number)?.reject(signal?.reason);
    };
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      signal?.throwIfAborted();
      asPlainData(() =>
        this.#port.postMessage({ number, kind, request, wantsProgress: Boolean(onProgress) }, transfer),
      );
      this.#calls.set(number, { resolve, reject, onProgress });
      signal?.addEventListener("abort", abort);
    }).finally(() => {
      this.#calls.delete(number);
      signal?.removeEventListener("abort", abort);
    });
  }

  /** @param {{number: number, json?: string, arrays?: Uint8Array<ArrayBuffer>[], progress?: Progress, fatal?: Error}} message */
  #receive({ number, json, arrays, progress, fatal }) {
    const call = this.#calls.get(number);
    if (fatal) return this.#fail(revive(fatal));
    if (progress) return call?.onProgress?.(progress);
    const { value, error } = decode(json ?? "", arrays ?? []);
    if (call && error) call.reject(revive(error));
    else if (call) call.resolve(value);
    // A load that finished just as it was aborted has nobody left to close it.
    else if (value?.handle) this.call("close", { handle: value.handle }).catch(() => {});
  }

  /** @type {(url: string, reason?: string) => void} */
  #unreachable(url, reason) {
    const advice = "Serve the whole folder, as JavaScript and with CORS, and check the Content-Security-Policy.";
    this.#fail(new errors.DownloadError(`Could not run ${url}${reason ? ` (${reason})` : ""}. ${advice}`));
  }

  /** @param {string} reason */
  #died(reason) {
    this.#fail(new errors.BackendError(`Python's worker died (${reason}). Call again, and it starts afresh.`));
  }

  /** @param {Error} failure */
  #fail(failure) {
    if (this.failure) return;
    this.failure = failure;
    this.#worker?.terminate();
    for (const call of this.#calls.values()) call.reject(failure);
  }
}

/**
 * @template T
 * @param {() => T} copy something that clones the caller's values
 */
export function asPlainData(copy) {
  try {
    return copy();
  } catch (cause) {
    throw new errors.InputError(`An input or option is not plain data. ${cause}`, { cause });
  }
}
