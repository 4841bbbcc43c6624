/**
 * Downloads in a browser: sharing them, and when the cache serves.
 * native/network.py and native/downloading.py keep the same rules on CPython.
 */

import * as cache from "./cache.js";
import { checkBrowser } from "./features.js";
import { isTransient, receive, retry } from "./http.js";

export { clearCache, listCache } from "./cache.js";
export { request } from "./http.js";

/**
 * @import {DownloadError} from "./errors.js"
 * @import {Client, Fetch, Progress} from "./http.js"
 * @typedef {Uint8Array<ArrayBuffer>} Bytes
 * @typedef {{bytes: Promise<Bytes>, clients: Set<Client>, abort: () => void}} Transfer
 */

const ABSENT = [401, 403, 404]; // As in interface.py.
// As in web_pages.py.
const WEB_PAGE = /^\s*<(!--|\?xml|!doctype|(html|head|body|meta|title|script|form|div|h1)[\s>])/i;

/** The script tag knows the hashes of its folder's files, and which URLs have a copy there. */
export const urlResolver = {
  /** @type {(url: string) => {url: string, sha256?: string}} */
  resolveUrl: (url) => ({ url }),
};

/** @type {Map<string, Transfer>} Each is under its running key, and once it has finished, its finished key too. */
const transfers = new Map();

/** @type {WeakMap<Uint8Array, [key: string, stored: cache.Stored]>} The downloads that `store` has yet to cache. */
const unstored = new WeakMap();

/** @type {WeakSet<Uint8Array>} The downloads that would replace a cached copy. */
const replacing = new WeakSet();

/** @type {Map<string, {key: string, time: number}>} The last use of each file, by the name that Python has for it. */
const uses = new Map();

/**
 * Bring the cache under a limit. What has been asked for here is in use, as Python itself and the runtimes are,
 * unless it belongs only to models that are closed.
 * @type {(limit: number, released: string[]) => Promise<void>}
 */
export function trimCache(limit, released) {
  const inUse = [...uses].filter(([name]) => !released.includes(name)).map(([, { key }]) => key);
  return cache.trim(limit, [...uses.values()], inUse);
}

/**
 * Get a whole file. All who ask for it under the same rules share one transfer, and any who ask later share its bytes.
 * That lasts until the last of their signals aborts, or for good with `keep`. A failure is never held.
 * A file that `isPending` enters the cache only through `store`.
 * @param {string} file its URL
 * @param {Partial<Fetch> & {signal: AbortSignal, keep?: boolean, isPending?: boolean}} options
 */
export function download(file, options) {
  checkBrowser();
  const { signal, keep, isPending, onProgress, onResponse, timeout = 30, cached = true, optional = false } = options;
  const { url, sha256: knownHash } = urlResolver.resolveUrl(file);
  const sha256 = options.sha256 ?? knownHash;
  if (cached) uses.set(options.sha256 ?? file, { key: sha256 ?? url, time: Date.now() });
  // A caller joins a running transfer only under the same rules. Once it has finished, the rules no longer matter.
  const finishedKey = `${sha256} ${url}`;
  const runningKey = `${timeout} ${optional} ${finishedKey}`;
  const transfer =
    transfers.get(finishedKey) ??
    transfers.get(runningKey) ??
    startTransfer(runningKey, finishedKey, url, { sha256, timeout, cached, optional, onResponse });
  /** @type {Client} */
  const client = { onProgress: onProgress && ((progress) => onProgress({ ...progress, file })) };
  transfer.clients.add(client);
  let isKept = false;
  transfer.bytes.then((bytes) => {
    isKept = Boolean(keep) && !isWebPage(bytes);
    if (!isPending) store(bytes);
  }, transfer.abort);
  signal.addEventListener("abort", () => {
    client.onProgress = undefined;
    if (isKept) return;
    transfer.clients.delete(client);
    if (transfer.clients.size === 0) transfer.abort();
  });
  return transfer.bytes;
}

/**
 * Say where a file with a known hash really is, and what its server called the version that the cache holds.
 * @param {string} file its URL
 * @returns {Promise<{url: string, validator?: string}>}
 */
export async function cachedValidator(file) {
  const { url, sha256 } = urlResolver.resolveUrl(file);
  const entry = sha256 ? await cache.describe(sha256) : undefined;
  return { url, validator: entry?.url === url ? entry.validator : undefined };
}

/**
 * Put a download in the cache, unless it came from there or is a web page.
 * @param {Uint8Array} bytes as `download` gave them
 */
export function store(bytes) {
  const entry = unstored.get(bytes);
  unstored.delete(bytes);
  if (entry) cache.put(...entry);
}

/**
 * Whether the cache may hold other content for a download's URL.
 * @param {Uint8Array} bytes as `download` gave them
 */
export const replacesCopy = (bytes) => replacing.has(bytes);

/** @type {(runningKey: string, finishedKey: string, url: string, rules: Omit<Fetch, "signal">) => Transfer} */
function startTransfer(runningKey, finishedKey, url, rules) {
  const controller = new AbortController();
  /** @param {Progress} progress */
  const onProgress = (progress) => {
    for (const client of transfer.clients) client.onProgress?.(progress);
  };
  /** @type {Transfer} */
  const transfer = {
    clients: new Set(),
    bytes: obtain(url, { ...rules, signal: controller.signal, onProgress }).then((bytes) => {
      if (!controller.signal.aborted) transfers.set(finishedKey, transfer);
      return bytes;
    }),
    abort() {
      controller.abort();
      for (const key of [runningKey, finishedKey]) {
        if (transfers.get(key) === transfer) transfers.delete(key);
      }
    },
  };
  transfers.set(runningKey, transfer);
  return transfer;
}

/**
 * Get a file by the cache's rules. A cached copy gives way only to a new file, and never to an error or a web page.
 * @type {(url: string, options: Fetch) => Promise<Bytes>}
 */
async function obtain(url, options) {
  const { sha256, optional, onProgress } = options;
  const key = sha256 ?? url;
  const usesCache = options.cached && url.startsWith("http");
  const entry = usesCache ? await cache.get(key) : undefined;
  const copy = entry?.bytes.length && !isWebPage(entry.bytes) ? entry : undefined;
  const isKnownAbsent = optional && entry && !copy;

  function rememberAbsence() {
    if (usesCache && optional && !entry && !sha256) {
      cache.put(key, { url, bytes: new Uint8Array(), sha256: "", validator: "" });
    }
  }

  async function fromServerOrCopy() {
    const attempt = () => receive(url, options, copy);
    try {
      // When the cache has an answer, a page that is offline should not wait for retries.
      return await (copy || isKnownAbsent ? attempt() : retry(attempt, options));
    } catch (thrown) {
      const error = /** @type {DownloadError} */ (thrown);
      if (isTransient(error)) {
        if (copy) return copy;
        // Many hosts send their CORS headers with a file, but not with a 404.
        if (isKnownAbsent || (optional && error.isWithheld)) error.status = 404;
      }
      if (ABSENT.includes(error.status ?? 0)) rememberAbsence();
      throw error;
    }
  }

  const stored = copy && sha256 ? copy : await fromServerOrCopy();
  const { bytes } = stored;
  if (copy && stored !== copy) replacing.add(bytes);
  if (isWebPage(bytes)) rememberAbsence();
  else if (usesCache && stored !== copy && bytes.length) unstored.set(bytes, [key, stored]);
  onProgress?.({ file: url, loaded: bytes.length, total: bytes.length });
  return bytes;
}

/** @param {Uint8Array} bytes */
const isWebPage = (bytes) => WEB_PAGE.test(new TextDecoder().decode(bytes.subarray(0, 1024)));
