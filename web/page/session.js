/** A model without a task, as the page sees it. */

import { InputError } from "../../tasklib/host/browser/errors.js";
import { checkOptions } from "./options.js";

/**
 * @import {Handle} from "./handle.js"
 * @import {Signature, Tensor} from "../types.js"
 */

export class Session {
  #handle;

  /**
   * @param {Handle} handle
   * @param {{backend: string, signature: Signature}} opened
   */
  constructor(handle, { backend, signature }) {
    this.#handle = handle;
    this.backend = backend;
    this.signature = signature;
    this.cached = handle.call("cached", {}).catch(() => false);
  }

  /**
   * @param {Record<string, Tensor>} inputs
   * @param {unknown} [options]
   */
  async run(inputs, options) {
    const tensors = Object.entries(inputs ?? {}).map(([name, tensor]) => {
      if (tensor?.data && tensor.shape) return [name, tensor.data, [...tensor.shape]];
      throw new InputError(`Input "${name}" must be an object with \`data\` and \`shape\`.`);
    });
    return this.#handle.call("run", { tensors }, { signal: checkOptions(options).signal });
  }

  close() {
    this.#handle.close();
  }
}
