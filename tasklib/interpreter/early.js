/** Getting files before there is a Python to ask for them. */

import * as cache from "../host/browser/cache.js";
import { DownloadError } from "../host/browser/errors.js";
import { fetchFile, stored, urlResolver } from "../host/browser/network.js";

/**
 * @typedef {{file: string, loaded: number, total: number | null}} Progress
 * @typedef {object} Client
 * @property {AbortSignal} signal Until it aborts, Python finds what was begun and need not ask again.
 * @property {number} [timeout]
 * @property {(progress: Progress) => void} [onProgress]
 * @property {(response: Response) => void} [onResponse]
 * @property {number[]} [pauses] the milliseconds to wait before each retry
 */

export const USUAL_TIMEOUT = 30;
const RETRY_MILLISECONDS = [250, 750];

/**
 * Take a file from the cache, or ask for it once. Python decides whether it is good, and whether to store it.
 * @type {(file: string, client: Client, rules?: {sha256?: string, optional?: boolean}) => Promise<cache.Stored & {isNew: boolean}>}
 */
export async function begin(file, { signal, timeout = USUAL_TIMEOUT, onProgress, onResponse }, rules = {}) {
  const { url, sha256: known } = urlResolver.resolveUrl(file);
  const sha256 = rules.sha256 ?? known;
  /** @type {import("../host/browser/http.js").Client} */
  const client = { signal, onResponse, onBytes: (loaded, total) => onProgress?.({ file, loaded, total }) };
  const copy = await stored(sha256 ?? url, client);
  if (copy) return { ...copy, isNew: false };
  const { status, bytes, validator } = await fetchFile({ url, timeout, sha256, optional: rules.optional }, client);
  if (status === 200) return { url, bytes, validator, isNew: true };
  throw Object.assign(new DownloadError(`Could not download ${url}: HTTP ${status}.`), { status });
}

/**
 * Get one of the files that Python or a runtime starts from, and cache it. Each has a hash, so a copy is always good.
 * @type {(file: string, client: Client) => Promise<Uint8Array<ArrayBuffer>>}
 */
export async function download(file, client) {
  const { isNew, ...entry } = await obtain(file, client);
  const key = keyOf(file);
  if (isNew && !cache.interpreterKeys.has(key)) cache.put(key, entry);
  cache.interpreterKeys.add(key);
  client.onProgress?.({ file, loaded: entry.bytes.length, total: entry.bytes.length });
  return entry.bytes;
}

/**
 * As `begin`, and again after a fault that may pass.
 * @type {(file: string, client: Client) => ReturnType<typeof begin>}
 */
export async function obtain(file, client) {
  const { pauses = RETRY_MILLISECONDS } = client;
  try {
    return await begin(file, client);
  } catch (error) {
    if (!(error instanceof DownloadError)) throw error;
    if (error.status === undefined || error.status === 404)
      error.message += " If the site has changed, reload the page.";
    const mayPass = [0, 408, 429].includes(error.status ?? -1) || Number(error.status) >= 500;
    if (!mayPass || !pauses.length || client.signal.aborted) throw error;
    await new Promise((resolve) => setTimeout(resolve, pauses[0]));
    return obtain(file, { ...client, pauses: pauses.slice(1) });
  }
}

/** @param {string} file */
export const keyOf = (file) => urlResolver.resolveUrl(file).sha256 ?? file;
