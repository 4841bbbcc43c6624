/** Starting each driver once. The script tag begins that while Python boots, and Python then joins in. */

/** @import {Package, Start} from "./driver.js" */

/** @type {Map<string, {starting: Promise<any>, driver?: any}>} By the backend and the URLs of the files. */
const drivers = new Map();

/**
 * Give the driver that is starting or running. One that could not start, or has been lost since, starts afresh.
 * @param {{start: Start}} module a runtime's driver.js
 * @param {Package[]} files its scripts, and then its wasm if it has any
 * @param {string} backend
 * @param {number} threads
 */
export function startOnce(module, files, backend, threads) {
  const key = [backend, ...files.map(({ url }) => url)].join(" ");
  const known = drivers.get(key);
  if (known && !known.driver?.isLost()) return known.starting;

  const binary = files.find(({ url }) => url.endsWith(".wasm"));
  const scripts = files.filter((file) => file !== binary);
  /** @type {{starting: Promise<any>, driver?: any}} */
  const entry = { starting: module.start(scripts, /** @type {any} */ (binary)?.bytes, backend, threads) };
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
