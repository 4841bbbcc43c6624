/** Downloads that are shared by all who ask for them, and single requests. */

import { DownloadError } from "./errors.js";

/**
 * @typedef {{file: string, loaded: number, total: number | null}} Progress
 * @typedef {{onProgress?: (progress: Progress) => void}} Client
 * @typedef {{bytes: Promise<Uint8Array<ArrayBuffer>>, clients: Set<Client>, abort: () => void}} Transfer
 */

/** @type {Map<string, Transfer>} */
const transfers = new Map();

/**
 * Get a whole file. Everyone who asks for a URL shares one transfer until the last of their signals
 * aborts, so a signal also says for how long finished bytes are held. `keep` holds them for good.
 * A failure is never held.
 * @param {string} url
 * @param {Client & {signal: AbortSignal, keep?: boolean}} options
 */
export function download(url, { signal, keep, onProgress }) {
  const transfer = transfers.get(url) ?? start(url);
  const client = { onProgress };
  transfer.clients.add(client);
  signal.addEventListener("abort", () => {
    client.onProgress = undefined;
    if (!keep && transfer.clients.delete(client) && transfer.clients.size === 0) transfer.abort();
  });
  return transfer.bytes;
}

/** @param {string} url */
function start(url) {
  const controller = new AbortController();
  /** @type {Transfer} */
  const transfer = {
    clients: new Set(),
    bytes: receive(url, controller.signal, (progress) => {
      for (const client of transfer.clients) client.onProgress?.(progress);
    }),
    abort() {
      controller.abort();
      if (transfers.get(url) === transfer) transfers.delete(url);
    },
  };
  transfer.bytes.catch(transfer.abort);
  transfers.set(url, transfer);
  return transfer;
}

/**
 * @param {string} file
 * @param {AbortSignal} signal
 * @param {(progress: Progress) => void} report
 */
async function receive(file, signal, report) {
  const response = await fetch(file, { signal }).catch(unreachable(file));
  if (!response.ok) {
    throw new DownloadError(`Could not download ${file}: HTTP ${response.status}. Check the address.`);
  }
  const length = Number(response.headers.get("content-length"));
  const reader = (response.body ?? new Blob().stream()).getReader();
  const chunks = [];
  let loaded = 0;
  for (;;) {
    const { value } = await reader.read().catch(unreachable(file));
    if (!value) break;
    chunks.push(value);
    loaded += value.length;
    // The length of a compressed response is not the file's, and soon falls behind.
    if (loaded !== length) report({ file, loaded, total: loaded < length ? length : null });
  }
  report({ file, loaded, total: loaded });
  const bytes = new Uint8Array(loaded);
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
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
    if (!signal.aborted) return unreachable(url)(/** @type {Error} */ (error));
    throw new DownloadError(`${url} did not answer within ${seconds} s. Raise \`timeout\`.`);
  }
}

/**
 * @param {string} url
 * @returns {(cause: Error) => never}
 */
function unreachable(url) {
  return (cause) => {
    const advice = "Check the address and the network, and that the server allows this page (CORS).";
    throw new DownloadError(`Could not reach ${url}: ${cause.message}. ${advice}`, { cause });
  };
}
