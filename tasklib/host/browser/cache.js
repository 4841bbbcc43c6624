/** The cache in a browser. Storage that is full, forbidden or absent only costs the next download. */

/**
 * `bytes` is empty where the server said that there is no such file, so that a folder looks the same offline.
 * @typedef {{url: string, bytes: Uint8Array<ArrayBuffer>, validator: string}} Stored
 */

import { checksum } from "./bytes.js";

const CACHE_NAME = "tasklib-v1";
/** It holds one entry: when each file was last used. An entry cannot be changed without writing all its bytes. */
const USES_NAME = "tasklib-uses-v1";

/** @param {string} key a file's hash if it is known, or else its URL */
const address = (key) => `https://tasklib.invalid/${encodeURIComponent(key)}`;

/** @type {Map<string, Promise<unknown>>} The writes under way, by key. Readers wait for them; a load does not. */
const writing = new Map();

/** @type {Map<string, number>} When this page last asked for each key. */
const uses = new Map();

/** @type {Set<string>} The keys of the files that Python has started from. */
export const interpreterKeys = new Set();

/** @type {Cache | undefined} In a private window, WebKit drops a cache as soon as nothing refers to it. */
let opened;

/** @type {Promise<unknown> | undefined} */
let busy;

/**
 * Have writes wait for some work that needs every core, but for no more than a second.
 * @param {Promise<unknown>} work
 */
export function writeAfter(work) {
  busy = Promise.race([work.catch(() => {}), new Promise((resolve) => setTimeout(resolve, 1000))]);
}

/**
 * Work on the cache once some writes have ended. Any failure gives undefined.
 * @template T
 * @param {Iterable<unknown>} writes
 * @param {(cache: Cache) => Promise<T>} work
 * @returns {Promise<T | undefined>}
 */
async function withCache(writes, work) {
  try {
    await Promise.all(writes);
    opened = await caches.open(CACHE_NAME);
    return await work(opened);
  } catch {
    return undefined;
  }
}

/**
 * Writers share a lock, so that a page can wait for the writes of its worker, and of other tabs.
 * @template T
 * @param {LockMode} mode
 * @param {() => Promise<T | undefined>} work
 * @returns {Promise<T | undefined>} undefined where there are no locks, and so no cache either
 */
async function locked(mode, work) {
  return navigator.locks?.request(CACHE_NAME, { mode }, work).catch(() => undefined);
}

/** @type {<T>(work: (cache: Cache) => Promise<T>) => Promise<T | undefined>} */
const afterAllWrites = (work) => locked("exclusive", () => withCache([], work));

/** @param {Uint8Array<ArrayBuffer>} bytes */
export async function digest(bytes) {
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Read what `put` has recorded about an entry. It throws for one that is not ours.
 * @param {Response | undefined} response
 */
const metadataOf = (response) => JSON.parse(decodeURIComponent(response?.headers.get("tasklib") ?? ""));

/**
 * @param {string} key
 * @returns {Promise<Stored | undefined>} undefined if the entry is absent or damaged
 */
export function get(key) {
  uses.set(key, Date.now());
  return withCache([writing.get(key)], async (cache) => {
    const response = await cache.match(address(key));
    if (!response) return undefined;
    const metadata = metadataOf(response);
    // A blob is read on another thread, and a response's own body on this one.
    const bytes = new Uint8Array(await (await response.blob()).arrayBuffer());
    const isWhole = metadata.checksum // The first release recorded a hash instead.
      ? checksum(bytes) === metadata.checksum
      : (await digest(bytes)) === metadata.sha256;
    return isWhole ? { ...metadata, bytes } : undefined;
  });
}

/**
 * @param {string} key
 * @returns {Promise<Omit<Stored, "bytes"> | undefined>} what is recorded of an entry, whose bytes are not read
 */
export const describe = (key) => withCache([], async (cache) => metadataOf(await cache.match(address(key))));

/**
 * Start writing an entry, after any earlier write to the same key. A function is called only then, and may decline.
 * @type {(key: string, stored: Stored | (() => Promise<Stored | undefined>)) => void}
 */
export function put(key, stored) {
  const earlier = writing.get(key);
  /** @type {Promise<unknown>} */
  const write = locked("shared", () =>
    withCache([earlier, busy], async (cache) => {
      const entry = typeof stored === "function" ? await stored() : stored;
      if (!entry) return;
      const { bytes, url, validator } = entry;
      const metadata = { url, size: bytes.length, checksum: checksum(bytes), validator };
      const headers = { tasklib: encodeURIComponent(JSON.stringify(metadata)) };
      await cache.put(address(key), new Response(bytes, { headers }));
    }),
  ).then(() => {
    if (writing.get(key) === write) writing.delete(key);
  });
  writing.set(key, write);
}

/** @param {string} key whose bytes are not checked */
export const blobOf = (key) => withCache([], async (cache) => (await cache.match(address(key)))?.blob());

/** @returns {Promise<{url: string, size: number}[]>} sorted by URL, without the entries that only record an absence */
export async function listCache() {
  const entries = await afterAllWrites(async (cache) => (await cache.matchAll()).map(metadataOf));
  const files = (entries ?? []).filter(({ size }) => size > 0).map(({ url, size }) => ({ url, size }));
  return files.sort((a, b) => (a.url < b.url ? -1 : 1));
}

/** @param {string[]} keys */
export async function has(keys) {
  const held = await afterAllWrites(async (cache) => (await cache.keys()).map(({ url }) => url));
  return [...keys, ...interpreterKeys].every((key) => held?.includes(address(key)));
}

/** Gives each entry's size and last use, and notes this page's uses for later ones. */
export async function usage() {
  const entries = await afterAllWrites(async (cache) => {
    const record = await caches.open(USES_NAME);
    /** @type {Record<string, number>} */
    const earlier = (await (await record.match(address("")))?.json()) ?? {};
    const found = [];
    for (const { url } of await cache.keys()) {
      const key = decodeURIComponent(url.slice(address("").length));
      const lastUse = Math.max(earlier[url] ?? 0, uses.get(key) ?? 0);
      found.push({
        key,
        size: metadataOf(await cache.match(url)).size,
        lastUse,
        startsPython: interpreterKeys.has(key),
      });
    }
    const times = Object.fromEntries(found.map(({ key, lastUse }) => [address(key), lastUse]));
    await record.put(address(""), Response.json(times));
    return found;
  });
  return entries ?? [];
}

/** @param {string[]} keys */
export async function evict(keys) {
  await afterAllWrites((cache) => Promise.all(keys.map((key) => cache.delete(address(key)))));
}

/** @param {string} [url] the one file to remove. Without it, all are removed. */
export async function clearCache(url) {
  await afterAllWrites(async (cache) => {
    // WebKit can lose track of an entry whose page left while writing it. Only a new cache takes that key again.
    if (!url) return Promise.all([caches.delete(CACHE_NAME), caches.delete(USES_NAME)]);
    for (const request of await cache.keys()) {
      if (metadataOf(await cache.match(request)).url === url) await cache.delete(request);
    }
  });
}
