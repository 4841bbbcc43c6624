/** Downloads and requests in a browser. native_network.py keeps the same rules on CPython. */

import * as cache from "./cache.js";
import { DownloadError } from "./errors.js";

export { clearCache, listCache } from "./cache.js";

/**
 * @import {Stored} from "./cache.js"
 * @typedef {{file: string, loaded: number, total: number | null}} Progress
 * @typedef {{onProgress?: (progress: Progress) => void}} Client
 * @typedef {Client & {signal: AbortSignal, sha256?: string, timeout?: number, cached?: boolean}} Fetch
 * @typedef {{bytes: Promise<Uint8Array<ArrayBuffer>>, clients: Set<Client>, abort: () => void}} Transfer
 */

const PAUSES = [250, 750];

/** The script tag knows the hashes of its folder's files, and which URLs have a copy there. */
export const whereabouts = {
  /** @type {(url: string) => {url: string, sha256?: string}} */
  of: (url) => ({ url }),
};

/** @type {Map<string, Transfer>} */
const transfers = new Map();

/** @type {WeakMap<Uint8Array, [key: string, stored: Stored]>} */
const unstored = new WeakMap();

/**
 * Get a whole file. Everyone who asks for it shares one transfer until the last of their signals
 * aborts, so a signal also says for how long finished bytes are held. `keep` holds them for good.
 * A failure is never held. A file `onTrial` enters the cache only through `store`.
 * @param {string} file its URL
 * @param {Fetch & {keep?: boolean, onTrial?: boolean}} options
 */
export function download(file, { signal, keep, onTrial, onProgress, ...rules }) {
  const { url, sha256 } = whereabouts.of(file);
  rules.sha256 ??= sha256;
  const key = `${rules.sha256 ?? ""} ${url}`;
  const transfer = transfers.get(key) ?? start(key, url, rules);
  /** @type {Client} */
  const client = { onProgress: onProgress && ((progress) => onProgress({ ...progress, file })) };
  transfer.clients.add(client);
  let isKept = false;
  transfer.bytes.then((bytes) => {
    isKept = Boolean(keep);
    if (!onTrial) store(bytes);
  }, transfer.abort);
  signal.addEventListener("abort", () => {
    client.onProgress = undefined;
    if (!isKept && transfer.clients.delete(client) && transfer.clients.size === 0) transfer.abort();
  });
  return transfer.bytes;
}

/** @param {Uint8Array} bytes of a download, to put in the cache unless they came from there */
export function store(bytes) {
  const entry = unstored.get(bytes);
  unstored.delete(bytes);
  if (entry) cache.put(...entry);
}

/** @type {(key: string, url: string, rules: Omit<Fetch, "signal">) => Transfer} */
function start(key, url, rules) {
  const controller = new AbortController();
  /** @param {Progress} progress */
  const onProgress = (progress) => {
    for (const client of transfer.clients) client.onProgress?.(progress);
  };
  /** @type {Transfer} */
  const transfer = {
    clients: new Set(),
    bytes: obtain(url, { ...rules, signal: controller.signal, onProgress }),
    abort() {
      controller.abort();
      if (transfers.get(key) === transfer) transfers.delete(key);
    },
  };
  transfers.set(key, transfer);
  return transfer;
}

/** @type {(url: string, options: Fetch) => Transfer["bytes"]} */
async function obtain(url, options) {
  const { sha256, onProgress } = options;
  const [key, cached] = [sha256 ?? url, options.cached !== false && url.startsWith("http")];
  const known = cached ? await cache.get(key) : undefined;
  const stored = known && sha256 ? known : await persist(url, options, known);
  const { bytes } = stored;
  const isNew = cached && stored !== known;
  if (!bytes) {
    if (isNew && !sha256) cache.put(key, stored);
    throw refused(url, 404);
  }
  if (isNew && bytes.length) unstored.set(bytes, [key, stored]);
  onProgress?.({ file: url, loaded: bytes.length, total: bytes.length });
  return bytes;
}

/** @type {(url: string, options: Fetch, known?: Stored) => Promise<Stored>} */
async function persist(url, options, known) {
  for (let attempt = 0; ; attempt++) {
    try {
      return await receive(url, options, known);
    } catch (error) {
      const { status = 200 } = /** @type {DownloadError} */ (error);
      const isPassing = [0, 408, 429].includes(status) || status >= 500;
      if (isPassing && known) return known;
      if (!isPassing || attempt === PAUSES.length || options.signal.aborted) throw error;
      await new Promise((resolve) => setTimeout(resolve, PAUSES[attempt]));
    }
  }
}

/** @type {(url: string, options: Fetch, known?: Stored) => Promise<Stored>} */
async function receive(url, { signal, onProgress, sha256 = "", timeout = 30 }, known) {
  const stall = new AbortController();
  /**
   * @template T
   * @param {Promise<T>} step
   * @param {string} [mishap]
   */
  function inTime(step, mishap) {
    const timer = setTimeout(() => stall.abort(), timeout * 1000);
    return step.finally(() => clearTimeout(timer)).catch(failure(url, stall.signal, timeout, mishap));
  }

  // A conditional header of our own would need the server's consent (CORS), so the browser's cache asks for us.
  const response = await inTime(fetch(url, { signal: AbortSignal.any([signal, stall.signal]), cache: "no-cache" }));
  if (response.status === 404) return { url, bytes: null, sha256: "", validator: "" };
  if (!response.ok) throw refused(url, response.status);
  const [tag, date, length] = ["etag", "last-modified", "content-length"].map((name) => response.headers.get(name));
  // A date counts seconds, so a file that has only just changed may change again under the same one.
  const validator = tag ?? (Date.parse(date ?? "") < Date.now() - 60_000 ? `${date} ${length}` : "");
  if (validator && validator === known?.validator) {
    stall.abort();
    return known;
  }

  const reader = (response.body ?? new Blob().stream()).getReader();
  const chunks = [];
  let loaded = 0;
  for (;;) {
    const { value: chunk } = await inTime(reader.read(), `it broke off after ${loaded} bytes`);
    if (!chunk) break;
    chunks.push(chunk);
    loaded += chunk.length;
    // The length of a compressed response is not the file's, and soon falls behind.
    const total = Number(length);
    if (loaded !== total) onProgress?.({ file: url, loaded, total: loaded < total ? total : null });
  }
  const bytes = new Uint8Array(loaded);
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  if (sha256 && !(await hasHash(bytes, sha256))) {
    const got = `${loaded} bytes of ${response.headers.get("content-type")}`;
    throw new DownloadError(`${url} (${got}) does not have the sha256 ${sha256}. It was changed or damaged.`);
  }
  return { url, bytes, sha256, validator };
}

/** @type {(bytes: Uint8Array<ArrayBuffer>, sha256: string) => Promise<boolean>} */
async function hasHash(bytes, sha256) {
  if (isSecureContext) return (await cache.digest(bytes)) === sha256;
  // A page on plain HTTP has no `crypto.subtle`, but fetch still checks integrity there.
  const integrity = `sha256-${btoa(sha256.replace(/../g, (pair) => String.fromCharCode(Number(`0x${pair}`))))}`;
  const url = URL.createObjectURL(new Blob([bytes]));
  return fetch(url, { integrity })
    .then(Boolean, () => false)
    .finally(() => URL.revokeObjectURL(url));
}

/**
 * GET, or POST a body.
 * @param {string} url
 * @param {Uint8Array<ArrayBuffer> | undefined} body
 * @param {Record<string, string>} headers
 * @param {number} seconds
 */
export async function request(url, body, headers, seconds) {
  const signal = AbortSignal.timeout(seconds * 1000);
  // fetch would carry custom headers, credentials among them, across a redirect to any host.
  const init = { method: body ? "POST" : "GET", body, headers, signal };
  try {
    const response = await fetch(url, { ...init, redirect: "error" });
    const bytes = new Uint8Array(await response.arrayBuffer());
    return { status: response.status, headers: Object.fromEntries(response.headers), body: bytes };
  } catch (error) {
    return failure(url, signal, seconds)(/** @type {Error} */ (error));
  }
}

/** @type {(url: string, status: number) => DownloadError} */
const refused = (url, status) =>
  Object.assign(new DownloadError(`Could not download ${url}: HTTP ${status}. Check the address.`), { status });

/** @type {(url: string, timeLimit: AbortSignal, seconds: number, mishap?: string) => (cause: Error) => never} */
const failure = (url, timeLimit, seconds, mishap) => (cause) => {
  const advice = "Check the address and the network, and that the server allows this page (CORS).";
  const message = timeLimit.aborted
    ? `${url} sent nothing for ${seconds} s. Raise \`timeout\`.`
    : `Could not reach ${url}: ${mishap ?? cause.message}. ${advice}`;
  throw Object.assign(new DownloadError(message, { cause }), { status: 0 });
};
