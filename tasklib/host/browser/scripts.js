/** Running scripts that have no address of their own, in a page or a module worker, without eval. */

/** @param {BlobPart[]} parts the text of a script */
export const blobAddress = (...parts) => URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));

/**
 * Its address stays valid, since the module may start threads from it.
 * @param {BlobPart[]} parts the text of an ES module
 * @returns {Promise<any>}
 */
export const importModule = (...parts) => import(blobAddress(...parts));

/**
 * Run a CommonJS script for its exports, which leaves the page's globals alone.
 * @param {BlobPart} script
 * @returns {Promise<any>}
 */
export async function importCommonJs(script) {
  const { run } = await importModule("export function run(module, exports) {", script, "\n}");
  const module = { exports: {} };
  run(module, module.exports);
  return module.exports;
}

/**
 * Give an address from which a module worker can start a script. The script's own serves only on this origin, and
 * in an isolated page only if it is sent with the page's headers. A blob that imports it inherits both.
 * @param {string} url
 */
export async function workerAddress(url) {
  if (url.startsWith("blob:")) return url;
  const isUsable = url.startsWith(`${origin}/`) && (!crossOriginIsolated || (await isSentIsolated(url)));
  return isUsable ? url : blobAddress(`import ${JSON.stringify(url)};`);
}

/** @param {string} url */
async function isSentIsolated(url) {
  const response = await fetch(url, { cache: "force-cache" }).catch(() => undefined);
  response?.body?.cancel();
  return response?.headers.has("cross-origin-embedder-policy");
}
