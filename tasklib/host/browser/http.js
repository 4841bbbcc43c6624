/** One request in a browser: its time limit, its hash, and errors that name their cause. */

import { concatenate } from "./bytes.js";
import { digest } from "./cache.js";
import { DownloadError } from "./errors.js";

/**
 * @typedef {object} Request as in interface.py
 * @property {string} url
 * @property {number} timeout
 * @property {[string, string][]} [headers]
 * @property {string} [sha256]
 * @property {string} [validator]
 * @property {boolean} [optional]
 *
 * @typedef {{status: number, headers: Record<string, string>, bytes: Uint8Array<ArrayBuffer>, validator: string}} Answer
 *
 * @typedef {object} Client
 * @property {AbortSignal} signal
 * @property {(loaded: number, total: number | null) => void} [onBytes]
 * @property {(response: Response) => void} [onResponse]
 * @property {(chunk: Uint8Array) => boolean} [feed] takes the body in the answer's place, until it returns true
 */

/** By how much compression can lengthen a file that does not compress, at most. */
const COMPRESSION_GROWTH = { factor: 1.01, bytes: 300 };

/** The `status` of a `DownloadError` when no whole answer came. */
const NO_ANSWER = 0;
const NOT_MODIFIED = 304;

/**
 * Ask for a file once. Any status is an answer, and for an optional file so is one that the page may not read.
 * @type {(request: Request, client: Client) => Promise<Answer>}
 */
export async function receive(request, { signal, onBytes, onResponse, feed }) {
  const { url, timeout, sha256 } = request;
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
      throw stall.signal.aborted ? timedOut(url, timeout, cause) : unreachable(url, cause, reason);
    } finally {
      clearTimeout(timer);
    }
  }

  // The browser's own cache asks If-Modified-Since, to which a file that was rolled back counts as unchanged.
  // A conditional header of ours would need the server's consent (CORS). So the headers are compared here.
  const cache = sha256 || !isSecureContext ? "no-cache" : "no-store";
  const asking = fetch(url, { ...settingsFor(request), signal: cancelledOrStalled, cache }).catch(async (error) => {
    if (request.optional && (await mayBeWithheld(url, cancelledOrStalled))) return Response.error();
    throw error;
  });
  const response = await inTime(asking);
  const validator = validatorOf(response.headers);
  const isUnchanged = response.ok && validator && validator === request.validator;
  const answer = { status: response.status, headers: Object.fromEntries(response.headers), validator };
  if (!response.ok || isUnchanged) {
    stall.abort(); // The body is not needed.
    return { ...answer, status: isUnchanged ? NOT_MODIFIED : response.status, bytes: new Uint8Array() };
  }

  onResponse?.(response);
  const reader = (response.body ?? new Blob().stream()).getReader();
  const total = Number(response.headers.get("content-length"));
  const chunks = [];
  let loaded = 0;
  for (;;) {
    const { value: chunk } = await inTime(reader.read(), `it broke off after ${loaded} bytes`);
    if (!chunk) break;
    signal.throwIfAborted();
    loaded += chunk.length;
    if (feed?.(chunk)) {
      stall.abort();
      return { ...answer, bytes: new Uint8Array() };
    }
    // A fed chunk is left to the collector. Detaching it frees nothing in Chromium, and only puts the collection off.
    if (!feed) chunks.push(chunk);
    // The length of a compressed response is not the file's, and soon falls behind.
    if (loaded !== total) onBytes?.(loaded, loaded < total ? total : null);
  }
  if (isCutOff(response, loaded)) throw unreachable(url, undefined, `it broke off after ${loaded} bytes`);
  const bytes = concatenate(chunks);
  if (sha256 && !(await hasHash(bytes, sha256))) {
    const got = `${loaded} bytes of ${response.headers.get("content-type")}`;
    throw new DownloadError(`${url} (${got}) does not have the sha256 ${sha256}. It was changed or damaged.`);
  }
  return { ...answer, bytes };
}

/** @type {(request: Request) => RequestInit} */
function settingsFor({ url, headers = [] }) {
  // On a redirect to another origin, a browser drops Authorization, but would pass any other secret on.
  const mayFollow = headers.every(([name]) => name.toLowerCase() === "authorization");
  // Hugging Face refuses some referrers, and without CORS headers.
  const referrerPolicy = url.startsWith("https://huggingface.co/") ? "no-referrer" : undefined;
  return { headers, redirect: mayFollow ? "follow" : "error", referrerPolicy };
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
  if (signal.aborted || !url.startsWith("http") || !URL.canParse(url) || new URL(url).origin === globalThis.origin)
    return false;
  if (crossOriginIsolated) return true;
  return succeeds(
    fetch(url, { mode: "no-cors", method: "HEAD", credentials: "omit", referrerPolicy: "no-referrer", signal }),
  );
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
 * GET, or POST a body. It follows no redirect, since the body is as private as the headers.
 * @type {(request: Request, body?: Uint8Array<ArrayBuffer>) => Promise<Answer>}
 */
export async function exchange({ url, headers, timeout }, body) {
  const signal = AbortSignal.timeout(timeout * 1000);
  try {
    const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, signal, redirect: "error" });
    const bytes = new Uint8Array(await response.arrayBuffer());
    return { status: response.status, headers: Object.fromEntries(response.headers), bytes, validator: "" };
  } catch (cause) {
    throw signal.aborted ? timedOut(url, timeout, cause) : unreachable(url, cause);
  }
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
