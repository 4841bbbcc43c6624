/** A model, session or index that Python holds. If Python dies, it is loaded again on its next use. */

import { BackendError, ModelError } from "../../tasklib/host/browser/errors.js";
import { abortable } from "./abortable.js";

/**
 * @import {Connection, Extras} from "./connection.js"
 * @typedef {{connection: Connection, handle: number}} Place
 * @typedef {() => Promise<Place>} Reload
 */

export class Handle {
  /** @type {Place | undefined} */
  #place;
  /** @type {Promise<void> | undefined} */
  #reloading;
  /** @type {Reload | undefined} It holds the model's files. */
  #reload;

  /**
   * @param {Place} place
   * @param {Reload} reload
   */
  constructor(place, reload) {
    this.#place = place;
    this.#reload = reload;
  }

  checkOpen() {
    if (!this.#place) throw new ModelError("The model is closed. Load it again.");
    return this.#place;
  }

  /** @type {(kind: string, request: object, extras?: Extras) => Promise<any>} */
  async call(kind, request, extras) {
    if (this.checkOpen().connection.failure) {
      this.#reloading ??= /** @type {Reload} */ (this.#reload)()
        .then((place) => {
          if (this.#place) this.#place = place;
          else release(place);
        })
        .finally(() => (this.#reloading = undefined));
      await abortable(this.#reloading, extras?.signal);
    }
    const { connection, handle } = this.checkOpen();
    return connection.call(kind, { handle, ...request }, extras);
  }

  /**
   * Return what makes the calls of one stream. What it remembers dies with Python, so it does not go on in another.
   * @returns {Handle["call"]}
   */
  forStream() {
    /** @type {Connection | undefined} */
    let first;
    return async (kind, request, extras) => {
      if (first?.failure) throw new BackendError("Python's worker died during the stream. Start the stream again.");
      const answer = await this.call(kind, request, extras);
      first ??= this.#place?.connection;
      return answer;
    };
  }

  /**
   * Send what needs no answer, and no model if it is closed or lost.
   * @param {string} kind
   * @param {object} request
   */
  tell(kind, request) {
    this.#place?.connection.call(kind, { handle: this.#place.handle, ...request }).catch(() => {});
  }

  close() {
    this.tell("close", {});
    this.#place = undefined;
    this.#reload = undefined;
  }
}

/** @param {Place} place */
function release({ connection, handle }) {
  connection.call("close", { handle }).catch(() => {});
}
