/** The worker's end of web/page/lifeline.js. */

/** @type {AbortController | undefined} */
let holding;

/**
 * Let go of the last lock. If another is named, take it and say so.
 * @param {string} [lock]
 */
export function holdOnly(lock) {
  holding?.abort();
  if (!lock) return;
  holding = new AbortController();
  const { signal } = holding;
  const released = new Promise((resolve) => signal.addEventListener("abort", resolve));
  const hold = () => {
    if (!signal.aborted) postMessage({ lock });
    return released;
  };
  navigator.locks?.request(lock, hold).catch(() => {});
}
