/** Requests in a browser: time limits, retries, hashes, and errors that name their cause. */

import { concatenate } from "./bytes.js";
import { digest } from "./cache.js";
import { DownloadError } from "./errors.js";

/**
 * @import {Stored} from "./cache.js"
 * @typedef {{file: string, loaded: number, total: number | null}} Progress
 * @typedef {{onProgress?: (progress: Progress) => void}} Client
 * @typedef {Client & {signal: AbortSignal, sha256?: string, timeout: number, cached: boolean, optional: boolean, onResponse?: (response: Response) => void}} Fetch
 */

/** The seconds to wait before the second and the third try. */
const RETRY_PAUSES = [0.25, 0.75];

/** By how much compression can lengthen a file that does not compress, at most. */
const COMPRESSION_GROWTH = { factor: 1.01, bytes: 300 };

/** The `status` of a `DownloadError` when no whole answer came. */
const NO_ANSWER = 0;

/**
 * Whether the same request may well succeed later.
 * @param {DownloadError} error
 */
export function isTransient({ status }) {
  if (status === undefined) return false;
  return [NO_ANSWER, 408, 429].includes(status) || status >= 500;
}

/**
 * Try again after a fault that may pass, and wait for as long as the server asks, up to `timeout`.
 * @template T
 * @param {() => Promise<T>} attempt
 * @param {{timeout: number, signal?: AbortSignal, optional?: boolean}} options
 * @param {(error: DownloadError) => boolean} [isWorthRetrying]
 */
export async function retry(attempt, { timeout, signal, optional }, isWorthRetrying = isTransient) {
  for (const usual of RETRY_PAUSES) {
    try {
      return await attempt();
    } catch (thrown) {
      const error = /** @type {DownloadError} */ (thrown);
      const asked = error.retryAfter ?? 0;
      if (!isWorthRetrying(error) || asked > timeout || signal?.aborted) throw error;
      // A folder has many files that may be absent, and pausing for each would add seconds to every load.
      const pause = optional && error.isWithheld ? 0 : Math.max(asked, usual);
      await new Promise((resolve) => setTimeout(resolve, pause * 1000));
    }
  }
  return attempt();
}

/**
 * Get a file, or give back `copy` if the server's headers show that it has not changed.
 * @type {(url: string, options: Fetch, copy?: Stored) => Promise<Stored>}
 */
export async function receive(url, { signal, onProgress, onResponse, sha256 = "", timeout }, copy) {
  const stall = new AbortController();
  const cancelledOrStalled = AbortSignal.any([signal, stall.signal]);
  /**
   * Wait for one step of the download, for at most `timeout`. A failure becomes a `DownloadError`.
   * @template T
   * @param {Promise<T>} step
   * @param {string} [reason] what to say in place of the browser's own message
   */
  async function inTime(step, reason) {
    const timer = setTimeout(() => stall.abort(), timeout * 1000);
    try {
      return await step;
    } catch (cause) {
      const error = stall.signal.aborted ? timedOut(url, timeout, cause) : unreachable(url, cause, reason);
      error.isWithheld = !reason && !cancelledOrStalled.aborted && (await mayBeWithheld(url, cancelledOrStalled));
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  // The browser's own cache asks If-Modified-Since, to which a file that was rolled back counts as unchanged.
  // A conditional header of ours would need the server's consent (CORS). So the headers are compared here.
  const mode = sha256 || !isSecureContext ? "no-cache" : "no-store";
  const response = await inTime(fetch(url, { signal: cancelledOrStalled, cache: mode }));
  if (!response.ok) throw refused(url, response);
  const validator = validatorOf(response.headers);
  if (validator && validator === copy?.validator) {
    stall.abort(); // The body is not needed.
    return copy;
  }

  onResponse?.(response);
  const reader = (response.body ?? new Blob().stream()).getReader();
  const total = Number(response.headers.get("content-length"));
  const chunks = [];
  let loaded = 0;
  for (;;) {
    const { value: chunk } = await inTime(reader.read(), `it broke off after ${loaded} bytes`);
    if (!chunk) break;
    chunks.push(chunk);
    loaded += chunk.length;
    // The length of a compressed response is not the file's, and soon falls behind.
    if (loaded !== total) onProgress?.({ file: url, loaded, total: loaded < total ? total : null });
  }
  if (isCutOff(response, loaded)) throw unreachable(url, undefined, `it broke off after ${loaded} bytes`);
  const bytes = concatenate(chunks);
  if (sha256 && !(await hasHash(bytes, sha256))) {
    const got = `${loaded} bytes of ${response.headers.get("content-type")}`;
    throw new DownloadError(`${url} (${got}) does not have the sha256 ${sha256}. It was changed or damaged.`);
  }
  return { url, bytes, sha256, validator };
}

/**
 * WebKit may end the body of a broken connection as if it were whole.
 * @type {(response: Response, loaded: number) => boolean}
 */
function isCutOff({ type, headers }, loaded) {
  // Another origin's encoding is hidden.
  const mayBeCompressed = type !== "basic" || headers.has("content-encoding");
  const longest = mayBeCompressed ? loaded * COMPRESSION_GROWTH.factor + COMPRESSION_GROWTH.bytes : loaded;
  return Number(headers.get("content-length")) > longest;
}

/**
 * Give a text that changes whenever the file does, or "" if the headers offer none.
 * @param {Headers} headers
 */
export function validatorOf(headers) {
  const tag = headers.get("etag");
  if (tag !== null) return tag;
  const date = headers.get("last-modified") ?? "";
  // A date counts seconds, so a file that has only just changed may change again under the same one.
  const isSettled = Date.parse(date) < Date.now() - 60_000;
  return isSettled ? `${date} ${headers.get("content-length")}` : "";
}

/** @type {(work: Promise<unknown>) => Promise<boolean>} */
async function succeeds(work) {
  try {
    await work;
    return true;
  } catch {
    return false;
  }
}

/**
 * fetch fails alike when no answer comes and when one lacks CORS headers. Asking for no more than an opaque answer
 * tells them apart, except on an isolated page, which is refused those too.
 * @type {(url: string, signal: AbortSignal) => Promise<boolean>}
 */
async function mayBeWithheld(url, signal) {
  if (!url.startsWith("http") || !URL.canParse(url) || new URL(url).origin === globalThis.origin) return false;
  if (crossOriginIsolated) return true;
  return succeeds(fetch(url, { mode: "no-cors", method: "HEAD", credentials: "omit", signal }));
}

/** @type {(bytes: Uint8Array<ArrayBuffer>, sha256: string) => Promise<boolean>} */
async function hasHash(bytes, sha256) {
  if (isSecureContext) return (await digest(bytes)) === sha256;
  // A page on plain HTTP has no `crypto.subtle`, but fetch still checks integrity there.
  const rawHash = sha256.replace(/../g, (hexPair) => String.fromCharCode(Number.parseInt(hexPair, 16)));
  const url = URL.createObjectURL(new Blob([bytes]));
  const isIntact = await succeeds(fetch(url, { integrity: `sha256-${btoa(rawHash)}` }));
  URL.revokeObjectURL(url);
  return isIntact;
}

/**
 * GET, or POST a body. Any status is an answer, except a 429 that waiting does not cure.
 * @param {string} url
 * @param {Uint8Array<ArrayBuffer> | undefined} body
 * @param {Record<string, string>} headers
 * @param {number} timeout in seconds
 */
export async function request(url, body, headers, timeout) {
  async function attempt() {
    const signal = AbortSignal.timeout(timeout * 1000);
    let response, bytes;
    try {
      // fetch would carry custom headers, credentials among them, across a redirect to any host.
      response = await fetch(url, { method: body ? "POST" : "GET", body, headers, signal, redirect: "error" });
      bytes = new Uint8Array(await response.arrayBuffer());
    } catch (cause) {
      throw signal.aborted ? timedOut(url, timeout, cause) : unreachable(url, cause);
    }
    if (response.status === 429) throw refused(url, response);
    return { status: response.status, headers: Object.fromEntries(response.headers), body: bytes };
  }
  return retry(attempt, { timeout }, (error) => error.status === 429);
}

/** @param {string} header a Retry-After, which may hold a number of seconds or a date */
function secondsToWait(header) {
  if (/^\d+$/.test(header)) return Number(header);
  const date = Date.parse(header);
  return Number.isNaN(date) ? 0 : Math.max((date - Date.now()) / 1000, 0);
}

/** @type {(url: string, response: Response) => DownloadError} */
function refused(url, { status, headers }) {
  const retryAfter = secondsToWait(headers.get("retry-after") ?? "");
  const later = retryAfter ? `in ${Math.ceil(retryAfter)} s` : "later";
  let advice = "Check the address.";
  if (status === 429) advice = `The server has had too many requests. Try again ${later}.`;
  else if (status === 408 || status >= 500) advice = `The server has a fault or is busy. Try again ${later}.`;
  else if (status === 401 || status === 403) advice = "Check the address, and that the file is public.";
  const error = new DownloadError(`Could not download ${url}: HTTP ${status}. ${advice}`);
  return Object.assign(error, { status, retryAfter });
}

/** @type {(url: string, seconds: number, cause: unknown) => DownloadError} */
function timedOut(url, seconds, cause) {
  const error = new DownloadError(`${url} sent nothing for ${seconds} s. Raise \`timeout\`.`, { cause });
  return Object.assign(error, { status: NO_ANSWER });
}

/** @type {(url: string, cause: any, reason?: string) => DownloadError} */
function unreachable(url, cause, reason = cause.message) {
  const advice = "Check the address and the network, and that the server allows this page (CORS).";
  const error = new DownloadError(`Could not reach ${url}: ${reason}. ${advice}`, { cause });
  return Object.assign(error, { status: NO_ANSWER });
}
