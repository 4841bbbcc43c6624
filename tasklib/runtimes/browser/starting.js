/** Starting each driver once. The script tag begins that while Python boots, and Python then joins in. */

/**
 * @import {Start} from "./driver.js"
 * @import {Package} from "./packages.js"
 * @typedef {{starting: Promise<any>, driver?: any, isEarly: boolean}} Entry
 */

/** @type {Map<string, Entry>} By the backend and the URLs of the files. */
const drivers = new Map();

/** @type {(urls: string[], backend: string) => string} */
const keyOf = (urls, backend) => [backend, ...urls].join(" ");

/**
 * Give the driver that is starting or running. One that could not start, or has been lost since, starts afresh.
 * @param {{start: Start}} module a runtime's driver.js
 * @param {Package[]} files its scripts, and then its wasm if it has any
 * @param {string} backend
 * @param {number} threads
 * @param {boolean} [isEarly] whether its files came without Python, and are cached with Python's own
 */
export function startOnce(module, files, backend, threads, isEarly = false) {
  const urls = files.map(({ url }) => url);
  const key = keyOf(urls, backend);
  const known = drivers.get(key);
  if (known && !known.driver?.isLost()) return known.starting;

  const binary = files.find(({ url }) => url.endsWith(".wasm"));
  const scripts = files.filter((file) => file !== binary);
  /** @type {Entry} */
  const entry = { starting: module.start(scripts, /** @type {Package} */ (binary), backend, threads), isEarly };
  drivers.set(key, entry);
  entry.starting.then(
    (driver) => {
      entry.driver = driver;
      performance.mark("tasklib: runtime ready");
    },
    () => drivers.delete(key),
  );
  return entry.starting;
}

/**
 * Give the driver that began while Python booted, if it works. Python then need not read its files.
 * @type {(urls: string[], backend: string) => Promise<unknown>}
 */
export async function startedEarly(urls, backend) {
  const known = drivers.get(keyOf(urls, backend));
  const driver = known?.isEarly ? await known.starting.catch(() => undefined) : undefined;
  return driver?.isLost() ? undefined : driver;
}
