/** Noticing a worker that is killed. It sends no event, but it does let go of its locks. */

export class Lifeline {
  #worker;
  #onDeath;
  /** @type {AbortController | undefined} Present while the worker is to hold a lock. */
  #watch;

  /**
   * @param {Worker} worker
   * @param {() => void} onDeath
   */
  constructor(worker, onDeath) {
    this.#worker = worker;
    this.#onDeath = onDeath;
    // A lock keeps a page out of the back/forward cache. Firefox looks before `pagehide`, and iOS has no `beforeunload`.
    for (const event of ["beforeunload", "pagehide"]) addEventListener(event, () => this.#release());
    addEventListener("pageshow", () => this.hold());
  }

  /** Have the worker take a lock, unless it has one. */
  hold() {
    if (this.#watch) return;
    const lock = `tasklib ${Math.random()}`;
    this.#watch = new AbortController();
    const { signal } = this.#watch;
    /** @param {MessageEvent} message */
    const waitForLock = ({ data }) => {
      if (data.lock === lock)
        navigator.locks.request(lock, { signal }, () => signal.aborted || this.#onDeath()).catch(() => {});
    };
    this.#worker.addEventListener("message", waitForLock, { signal });
    this.#worker.postMessage({ kind: "lock", lock });
  }

  #release() {
    this.#watch?.abort();
    this.#watch = undefined;
    this.#worker.postMessage({ kind: "lock" });
  }
}
