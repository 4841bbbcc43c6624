/** The far end of a connection, in a worker or the page: it hands requests to bridge/requests.py. */

import manifest from "#manifest/python" with { type: "json" };
import { BackendError, DownloadError } from "../../tasklib/host/browser/errors.js";
import { urlResolver } from "../../tasklib/host/browser/network.js";
import { Interpreter } from "../../tasklib/interpreter/boot.js";
import { importScript, keepCopy } from "../../tasklib/interpreter/importing.js";
import { glue } from "./glue.js";
import { holdOnly } from "./lifeline.js";
import { packsFor, prefetch } from "./prefetch.js";

/**
 * @import {Progress} from "../../tasklib/interpreter/early.js"
 * @import {Home} from "../page/connection.js"
 */

/** @type {Omit<import("../../tasklib/interpreter/boot.js").Files, "glue"> & Record<"published" | "moved" | "scripts" | "hashes" | "pins", Record<string, string>> & {leftOut: string[]}} */
const { interpreter, snapshot, numpy, modules, packages, published, moved, scripts, leftOut, hashes, pins } = manifest;

const UPGRADED = "This site's tasklib has been upgraded since the page was opened. Reload the page.";

/** @param {MessagePort} port or the worker's own scope. Its first message is the `Home`. */
export function serve(port) {
  port.onmessage = ({ data }) => serveFrom(data, port);
}

/** @type {(home: Home, port: MessagePort) => void} */
function serveFrom({ here, assets, build }, port) {
  if (build !== manifest.build) return giveUp(new BackendError(UPGRADED));
  performance.mark("tasklib: worker started");
  urlResolver.resolveUrl = (url) => locate(url, { here, assets });
  const local = (/** @type {string} */ path) => new URL(path, here).href;
  /** @type {(url: string) => string | undefined} Where the adapted copy of a script is, if the site has one. */
  const ownScript = (url) => {
    const path = url.startsWith(here) ? url.slice(here.length) : "";
    return scripts[path] && (assets ? assets[path] : local(scripts[path]));
  };
  /** @param {string} name one of the scripts that the page runs */
  const keepForPage = (name) => keepCopy(assets?.[name] ?? local(name), build);
  /** @type {Map<number, () => void>} For each request under way, how to free what it holds. */
  const running = new Map();
  const python = new Interpreter(
    {
      interpreter: interpreter.map(local).map((url) => ownScript(url) ?? url),
      snapshot: local(snapshot),
      numpy: local(numpy),
      modules: local(modules),
      packages: local(packages),
      lock: manifest.lock,
      glue,
    },
    giveUp,
  );

  urlResolver.installPack = (name) => python.prepare([local(`pyodide/tasks-${name}.pack`)], {});
  urlResolver.hasOwnScript = (url) => Boolean(ownScript(url));
  urlResolver.importOwn = (url, timeout) =>
    importScript(ownScript(url) ?? url, { timeout, signal: new AbortController().signal });

  /** @param {number} number */
  function finish(number) {
    running.get(number)?.();
    running.delete(number);
  }

  /** @param {Error} error */
  function giveUp({ name, message }) {
    port.postMessage({ fatal: { name, message } });
  }

  /** @type {(number: number, request: any) => Promise<void>} */
  async function beginLoad(number, request) {
    const downloads = new AbortController();
    running.set(number, () => downloads.abort());
    const { onProgress, timeout } = request.options;
    const client = { onProgress, timeout: timeout > 0 ? timeout : undefined };
    const packs = packsFor(request);
    const preparing = python.prepare(packs.map(local), client);
    if (!python.bridge) prefetch(request, local(packages), { ...client, signal: downloads.signal });
    await preparing;
    keepForPage("python.mjs");
    if (packs.some((pack) => pack.includes("sound"))) keepForPage("sound.mjs");
  }

  port.onmessage = async ({ data: { number, kind, request, wantsProgress, lock } }) => {
    if (kind === "lock") return holdOnly(lock);
    /** @type {(json: string, ...arrays: Uint8Array[]) => void} */
    const reply = (json, ...arrays) => {
      const buffers = arrays.map((array) => array.buffer);
      port.postMessage({ number, json, arrays }, buffers);
      finish(number);
    };
    try {
      if (kind === "abort") {
        python.bridge?.cancel(number);
        return finish(number);
      }
      if (wantsProgress) request.options.onProgress = advancing((progress) => port.postMessage({ number, progress }));
      if ("handle" in request) running.set(number, () => closePictures(request));
      else await beginLoad(number, request);
      if (running.has(number)) python.bridge.start(number, kind, request, reply);
    } catch (error) {
      if (error instanceof DownloadError)
        reply(JSON.stringify({ error: { name: error.name, message: error.message } }));
      else giveUp(/** @type {Error} */ (error));
    }
  };
}

/** @param {{batch?: any[][]}} request whose pictures were sent for this call alone */
function closePictures({ batch }) {
  for (const input of batch?.[0] ?? []) input?.close?.();
}

/**
 * Where a file really is, and its hash: a vendored model is in the folder, and a bundler renames the folder's files.
 * @type {(url: string, home: Home) => {url: string, sha256?: string}}
 */
function locate(url, { here, assets }) {
  const folder = Object.keys(moved).find((start) => start.endsWith("/") && url.startsWith(start));
  const vendored = moved[url] ?? (folder && moved[folder] + url.slice(folder.length));
  const path = vendored ?? (url.startsWith(here) ? url.slice(here.length) : "");
  const pinned = Object.keys(pins).find((name) => url.endsWith(`/${name}`));
  const sha256 = hashes[path] ?? pins[pinned ?? ""];
  if (assets && Object.hasOwn(hashes, path)) return { url: assets[path] ?? onCdn(path), sha256 };
  if (leftOut.includes(path)) return { url: onCdn(path), sha256 };
  return { url: path ? here + path : url, sha256 };
}

/** @param {string} path of a file in the folder that the npm package or an app's build has left out */
function onCdn(path) {
  const folder = path.slice(0, path.indexOf("/") + 1);
  return published[folder] + path.slice(folder.length);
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
