/** Starting Python once: from its snapshot, or if that fails, in the ordinary way. */

import { writeAfter } from "../host/browser/cache.js";
import { BackendError, DownloadError, TasklibError } from "../host/browser/errors.js";
import { withMemoryExplained } from "../host/browser/memory.js";
import { downloadWasm } from "./compiling.js";
import { download } from "./early.js";
import { gunzip } from "./gunzip.js";
import { importScript } from "./importing.js";
import { filesIn, install } from "./packs.js";
import { startPyodide } from "./pyodide.js";

/**
 * @typedef {Partial<import("./early.js").Client>} Client
 * @typedef {import("./pyodide.js").Downloads} Downloads
 * @typedef {{bridge: any, pyodide: any}} Python `bridge` is the `Bridge` of tasklib/bridge
 *
 * @typedef {object} Files where things are
 * @property {string[]} interpreter Pyodide's loader and its glue, as they were adapted, and its wasm
 * @property {string} snapshot
 * @property {string} numpy the pack with its compiled library
 * @property {string} modules the pack for an ordinary start
 * @property {string} packages the folder of the npm packages
 * @property {object} lock
 * @property {object} glue the JavaScript modules that Python imports
 */

export class Interpreter {
  #files;
  #onFatal;
  /** @type {Promise<Python> | undefined} */
  #starting;
  /** @type {Python | undefined} */
  #python;
  /** @type {Set<string>} */
  #installed = new Set();

  /**
   * @param {Files} files
   * @param {(error: Error) => void} onFatal
   */
  constructor(files, onFatal) {
    this.#files = files;
    this.#onFatal = onFatal;
  }

  get bridge() {
    return this.#python?.bridge;
  }

  /**
   * Have Python running, with some packs installed. Each caller waits for the files under a `timeout` of its own,
   * so one that fails harms no other.
   * @type {(packs: string[], client: Client) => Promise<void>}
   */
  async prepare(packs, client) {
    const scope = new AbortController();
    const options = { ...client, signal: scope.signal };
    const missing = packs.filter((url) => !this.#installed.has(url));
    try {
      const [python, ...contents] = await Promise.all([
        this.#python ?? this.#startAnyhow(options),
        ...missing.map((url) => download(url, options).then(gunzip).then(filesIn)),
      ]);
      this.#python = python;
      for (const files of contents) install(python.pyodide, files);
      for (const url of missing) this.#installed.add(url);
      if (missing.length) python.bridge.notice_modules();
    } finally {
      scope.abort();
    }
  }

  /** @param {Client & {signal: AbortSignal}} options */
  async #startAnyhow(options) {
    const [loader, glue, wasm] = this.#files.interpreter;
    const pack = download(this.#files.snapshot, options);
    const own = {
      loader: importScript(loader, options),
      glue: importScript(glue, options),
      wasm: downloadWasm(wasm, options),
      numpy: download(this.#files.numpy, options),
    };
    try {
      return await this.#start({ ...own, pack });
    } catch (error) {
      await Promise.all(Object.values(own)); // Without these, no start would work.
      const python = await this.#start({ ...own, pack: download(this.#files.modules, options) });
      console.warn(`tasklib started without its snapshot, which is slower. ${error}`);
      return python;
    }
  }

  /** @param {Downloads} downloads */
  async #start(downloads) {
    const startOrJoin = () => {
      this.#starting ??= this.#startBridge(downloads).catch((error) => {
        this.#starting = undefined;
        throw error;
      });
      return this.#starting;
    };
    async function startWithRetry() {
      try {
        return await startOrJoin();
      } catch (error) {
        if (!(error instanceof DownloadError)) throw error;
        // What failed may have been another caller's download. If ours arrive, they get a try of their own.
        await Promise.all(Object.values(downloads));
        return startOrJoin();
      }
    }
    const starting = Promise.all([startWithRetry(), ...Object.values(downloads)]);
    writeAfter(starting);
    const [python] = await starting;
    return python;
  }

  /** @param {Downloads} downloads */
  async #startBridge(downloads) {
    try {
      const pyodide = await startPyodide(downloads, this.#files.lock);
      const bridge = pyodide.pyimport("tasklib.bridge.requests").Bridge(this.#files.packages, this.#files.glue);
      pyodide._api.on_fatal = (/** @type {Error} */ { message }) =>
        this.#onFatal(new BackendError(`Python stopped (${message}). Call again, and it starts afresh.`));
      performance.mark("tasklib: Python ready");
      return { bridge, pyodide };
    } catch (error) {
      const cause = withMemoryExplained(error, "Python");
      if (cause instanceof TasklibError) throw cause;
      const reason = /** @type {Error} */ (cause).message.trim().split("\n").at(-1);
      throw new BackendError(`Python could not start: ${reason}.`, { cause });
    }
  }
}
