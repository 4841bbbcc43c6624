/**
 * Running the folder's scripts from their addresses, which a strict policy allows and a browser keeps compiled.
 * Each also gets a copy in the cache, which runs in its place when the page is offline.
 */

import * as cache from "../host/browser/cache.js";
import { DownloadError } from "../host/browser/errors.js";
import { importModule } from "../host/browser/scripts.js";
import { obtain, USUAL_TIMEOUT } from "./early.js";

/** @type {Map<string, number>} By address. */
const importCounts = new Map();

/**
 * Each call gives a new instance. The script's name holds its hash, so a copy is never out of date.
 * @type {(url: string, client: import("./early.js").Client) => Promise<any>}
 */
export async function importScript(url, client) {
  const seconds = client.timeout ?? USUAL_TIMEOUT;
  const module = await importAfresh(url, seconds).catch(async () => {
    // An import does not say why it failed. A download does, and tries the cache first.
    const { bytes } = await obtain(url, client);
    return importModule(bytes)
      .catch(() => importAfresh(url, seconds))
      .catch((cause) => {
        const advice = "Serve the whole folder, as JavaScript. If the site has changed, reload the page.";
        throw new DownloadError(`Could not run ${url}. ${advice}`, { cause });
      });
  });
  keepCopy(url);
  return module;
}

/** @type {(url: string, seconds: number) => Promise<any>} */
function importAfresh(url, seconds) {
  const count = importCounts.get(url) ?? 0;
  importCounts.set(url, count + 1);
  return new Promise((resolve, reject) => {
    setTimeout(reject, seconds * 1000);
    // A browser remembers a module, or its failure, by its address with the fragment.
    import(count ? `${url}#${count}` : url).then(resolve, reject);
  });
}

/**
 * Cache a script that has run. The browser has just fetched it, so this seldom costs a request.
 * @param {string} url
 * @param {string} [version] for a script whose name does not change with its content
 */
export function keepCopy(url, version = "") {
  if (!url.startsWith("http") || cache.interpreterKeys.has(url)) return;
  cache.interpreterKeys.add(url);
  cache.put(url, async () => {
    if ((await cache.describe(url))?.validator === version) return undefined;
    const response = await fetch(url, { cache: "force-cache", signal: AbortSignal.timeout(USUAL_TIMEOUT * 1000) });
    const isScript = response.ok && response.headers.get("content-type")?.includes("javascript");
    return isScript ? { url, bytes: new Uint8Array(await response.arrayBuffer()), validator: version } : undefined;
  });
}
