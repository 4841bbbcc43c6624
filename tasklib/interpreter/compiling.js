/**
 * Compiling WebAssembly straight from a response, since only then can Chromium cache the compiled code for the next
 * visit. It does so once it has optimised about 1 MB of code. With no cached code, each function is compiled at its
 * first call.
 */

import { describe, interpreterKeys } from "../host/browser/cache.js";
import { validatorOf } from "../host/browser/http.js";
import { urlResolver } from "../host/browser/network.js";
import { download, keyOf } from "./early.js";

/**
 * Get a module's file, checked as any other is.
 * @param {string} url
 * @param {Parameters<typeof download>[1]} options
 * @returns {Promise<() => Promise<WebAssembly.Module>>} gives the module
 */
export async function downloadWasm(url, options) {
  const remembered = await fromHttpCache(url);
  if (remembered) {
    interpreterKeys.add(keyOf(url));
    const fromBytes = () => download(url, options).then(WebAssembly.compile);
    return () => WebAssembly.compileStreaming(remembered).catch(fromBytes);
  }
  /** @type {Promise<WebAssembly.Module | undefined> | undefined} It fails on a wrong MIME type. */
  let streamed;
  /** @param {Response} response */
  const onResponse = (response) => {
    streamed = WebAssembly.compileStreaming(response.clone()).catch(() => undefined);
  };
  const bytes = await download(url, { ...options, onResponse });
  return async () => (await streamed) ?? WebAssembly.compile(bytes);
}

/**
 * Give the browser's own copy of a response, if it is the one whose hash we have checked. That asks no server, and
 * works only on the page's own origin. Checking it again with `integrity` would cost much of what is gained.
 * @param {string} file
 */
async function fromHttpCache(file) {
  const [{ url }, entry] = [urlResolver.resolveUrl(file), await describe(keyOf(file))];
  const validator = entry?.url === url && entry.validator;
  if (!validator || new URL(url).origin !== globalThis.origin) return undefined;
  const response = await fetch(url, { cache: "only-if-cached", mode: "same-origin" }).catch(() => undefined);
  return response?.ok && validatorOf(response.headers) === validator ? response : undefined;
}
