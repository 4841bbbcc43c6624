/** A model without a task, as the page sees it. */

import { InputError, ModelError } from "../tasklib/host/errors.js";
import { checkOptions } from "./model.js";

/**
 * @import {Connection} from "./connection.js"
 * @import {Signature, Tensor} from "./types.js"
 */

export class Session {
  #connection;
  /** @type {number | undefined} */
  #handle;

  /**
   * @param {Connection} connection
   * @param {{handle: number, backend: string, signature: Signature}} opened
   */
  constructor(connection, { handle, backend, signature }) {
    this.#connection = connection;
    this.#handle = handle;
    this.backend = backend;
    this.signature = signature;
  }

  /**
   * @param {Record<string, Tensor>} inputs
   * @param {unknown} [options]
   */
  async run(inputs, options) {
    if (!this.#handle) throw new ModelError("The session is closed. Open it again.");
    const tensors = Object.entries(inputs ?? {}).map(([name, tensor]) => {
      if (tensor?.data && tensor.shape) return [name, tensor.data, [...tensor.shape]];
      throw new InputError(`Input "${name}" must be an object with \`data\` and \`shape\`.`);
    });
    return this.#connection.call("run", { handle: this.#handle, tensors }, { signal: checkOptions(options).signal });
  }

  close() {
    if (this.#handle) this.#connection.call("close", { handle: this.#handle }).catch(() => {});
    this.#handle = undefined;
  }
}
