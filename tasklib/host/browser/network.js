/**
 * Requests and reads of the cache that may have begun before Python asks for them. What to make of an answer is
 * decided in downloads/policy.py.
 */

import * as cache from "./cache.js";
import { checkBrowser } from "./features.js";
import { receive } from "./http.js";

export { exchange } from "./http.js";

/**
 * @import {Answer, Client, Request} from "./http.js"
 * @typedef {{outcome: Promise<any>, clients: Set<Client>, controller: AbortController}} Begun
 */

/** The script tag knows the hashes of its folder's files, and which URLs have a copy there. */
export const urlResolver = {
  /** @type {(url: string) => {url: string, sha256?: string}} */
  resolveUrl: (url) => ({ url }),
  /** @type {(name: string) => Promise<void>} It also has modules there that few loads need. */
  installPack: async () => {},
  /** @type {(url: string) => boolean} And it has the packages' scripts, adapted and ready to run. */
  hasOwnScript: () => false,
  /** @type {(url: string, timeout?: number) => Promise<any>} */
  importOwn: async () => {},
};

/** @type {Map<string, Begun>} */
const begun = new Map();

/**
 * All who make the same request share one answer, until the last of their signals aborts.
 * @type {(request: Request, client: Client) => Promise<Answer>}
 */
export function fetchFile(request, client) {
  checkBrowser();
  if (client.feed) return receive(request, client);
  const { url, timeout, sha256, headers = [], validator = "", optional = false } = request;
  const key = JSON.stringify([url, timeout, sha256, headers, validator, optional]);
  const answering = shared(key, client, (forAll) => receive(request, { ...client, ...forAll }));
  const forget = () => begun.get(key)?.outcome === answering && begun.delete(key);
  // Whoever asks after a failure makes a new request.
  answering.then(({ status }) => status !== 200 && status !== 404 && forget(), forget);
  return answering;
}

/** @type {(key: string, client?: Client) => Promise<cache.Stored | undefined>} */
export function stored(key, client) {
  return client ? shared(key, client, () => cache.get(key)) : (begun.get(key)?.outcome ?? cache.get(key));
}

/** @type {<T>(key: string, client: Client, begin: (forAll: Client) => Promise<T>) => Promise<T>} */
function shared(key, client, begin) {
  client.signal.throwIfAborted();
  let work = begun.get(key);
  if (!work) {
    /** @type {Set<Client>} */
    const clients = new Set();
    const controller = new AbortController();
    /** @type {Client["onBytes"]} */
    const onBytes = (loaded, total) => {
      for (const each of clients) each.onBytes?.(loaded, total);
    };
    work = { outcome: begin({ signal: controller.signal, onBytes }), clients, controller };
    begun.set(key, work);
  }
  const { clients, controller } = work;
  clients.add(client);
  client.signal.addEventListener("abort", () => {
    clients.delete(client);
    if (clients.size) return;
    controller.abort();
    if (begun.get(key) === work) begun.delete(key);
  });
  return work.outcome;
}
