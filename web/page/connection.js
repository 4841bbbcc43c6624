/** The near end of a connection to Python: requests out, promises settled. */

import { BackendError, InputError } from "../../tasklib/host/browser/errors.js";
import { abortable } from "./abortable.js";
import { Lifeline } from "./lifeline.js";
import { importAfresh, runScript, startWorker } from "./scripts.js";
import { decode, revive } from "./wire.js";

/**
 * @import {Progress} from "../types.js"
 * @typedef {{signal?: AbortSignal, onProgress?: (progress: Progress) => void, transfer?: Transferable[]}} Extras
 * @typedef {{here: string, assets?: Record<string, string>, advice?: string, build?: string}} Home
 *   the folder, where a bundler put its files, what to try if they are missing, and which build of tasklib the page has
 * @typedef {Extras & {resolve: (value: any) => void, reject: (reason: unknown) => void}} Call
 */

/** In a page that was opened from disk, WebKit lets no worker import a blob, and some scripts are run from one. */
function workersCanImport() {
  return location.protocol !== "file:" || !navigator.vendor?.startsWith("Apple");
}

/** @param {string} url */
async function serveInPage(url) {
  const { port1, port2 } = new MessageChannel();
  (await importAfresh(url)).serve(port2);
  return port1;
}

export class Connection {
  /** @type {Error | undefined} Once set, the connection is of no more use. */
  failure;
  /** @type {Map<number, Call>} */
  #calls = new Map();
  #count = 0;
  /** @type {Worker | MessagePort | undefined} */
  #port;
  #opening;
  /** @type {Lifeline | undefined} */
  #lifeline;

  /**
   * @param {Home} home
   * @param {"worker" | "page"} context
   */
  constructor(home, context) {
    this.#opening = this.#open(home, context === "page" || !workersCanImport()).catch((error) => this.#fail(error));
  }

  /** @type {(home: Home, inPage: boolean) => Promise<void>} */
  async #open(home, inPage) {
    // Messages go to the worker itself, since Chromium copies all that is transferred through a MessageChannel.
    const port = await runScript(
      home,
      "python.mjs",
      /** @type {() => Promise<any>} */ (inPage ? serveInPage : startWorker),
    );
    port.onerror = (/** @type {ErrorEvent} */ { message }) => this.#died(message);
    port.onmessage = (/** @type {MessageEvent} */ { data }) => data.lock || this.#receive(data);
    port.postMessage(home);
    if (!inPage) this.#lifeline = new Lifeline(port, () => this.#died("it was stopped"));
    this.#port = port;
  }

  /**
   * @param {string} kind a method of bridge/requests.py
   * @param {object} request
   * @param {Extras} [extras]
   * @returns {Promise<any>}
   */
  async call(kind, request, { signal, onProgress, transfer = [] } = {}) {
    if (!this.#port) await abortable(this.#opening, signal);
    this.#lifeline?.hold();
    const number = ++this.#count;
    const abort = () => {
      this.#port?.postMessage({ number, kind: "abort" });
      this.#calls.get(number)?.reject(signal?.reason);
    };
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      signal?.throwIfAborted();
      asPlainData(() =>
        this.#port?.postMessage({ number, kind, request, wantsProgress: Boolean(onProgress) }, transfer),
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

  /** @param {string} reason */
  #died(reason) {
    this.#fail(new BackendError(`Python's worker died (${reason}). Call again, and it starts afresh.`));
  }

  /** @param {Error} failure */
  #fail(failure) {
    if (this.failure) return;
    this.failure = failure;
    /** @type {Partial<Worker> | undefined} */ (this.#port)?.terminate?.();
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
    throw new InputError(`An input or option is not plain data. ${cause}`, { cause });
  }
}
