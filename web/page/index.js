/** An index, as the page sees it. The page has its items embedded, and Python keeps the vectors. */

import { BackendError, InputError } from "../../tasklib/host/browser/errors.js";
import { classOf } from "../../tasklib/host/browser/pictures.js";
import { Model } from "./model.js";
import { checkOptions } from "./options.js";

export class Index {
  #embedder;
  #takesRoles;
  /** @type {Promise<import("./handle.js").Place> | undefined} */
  #opened;
  /** @type {Promise<unknown>} Calls take effect in the order in which they were made. */
  #latest = Promise.resolve();

  /**
   * @param {Model} embedder
   * @param {Uint8Array | ArrayBuffer | Blob | null} [saved] If it cannot be opened, every call rejects with the reason.
   */
  constructor(embedder, saved) {
    if (!(embedder instanceof Model)) {
      throw new InputError("An index needs a loaded TextEmbedding or ImageEmbedding model.");
    }
    const isBytes = saved instanceof Blob || classOf(saved) === "ArrayBuffer" || ArrayBuffer.isView(saved);
    if (saved !== undefined && saved !== null && !isBytes) {
      throw new InputError(`\`saved\` must be the bytes that \`save\` gave, not ${classOf(saved)}.`);
    }
    const { handle, inputKinds } = Model.insideOf(embedder);
    this.#embedder = embedder;
    this.#takesRoles = inputKinds[0] === "text";
    this.#opened = open(handle, saved ? new Blob([/** @type {BlobPart} */ (saved)]) : undefined);
    this.#opened.catch(() => {});
  }

  /** @type {(items: Iterable<unknown>, given?: unknown) => Promise<number[]>} */
  async add(items, given) {
    const { signal, onProgress, ...options } = checkOptions(given);
    if (typeof items === "string" || !items?.[Symbol.iterator]) {
      throw new InputError("`add` takes a list. Put a single item in one.");
    }
    const embedding =
      Array.isArray(items) && items.every(isEmbedding)
        ? Promise.resolve(items)
        : this.#embedder.predictBatch(items, { signal, onProgress, ...this.#role("document") });
    const vectors = embedding.then((/** @type {any[]} */ results) => results.map((result) => result.embedding));
    return this.#call("add", vectors, options, signal);
  }

  /** @param {number | Iterable<number> | {label: string}} which */
  async remove(which) {
    if (classOf(which) === "Object") return this.#call("remove", [], checkOptions(which));
    return this.#call("remove", Object(which)[Symbol.iterator] ? [.../** @type {any} */ (which)] : [which]);
  }

  /** @type {(query: unknown, given?: unknown) => Promise<unknown>} */
  async search(query, given) {
    const { signal, ...options } = checkOptions(given);
    return this.#call("search", this.#vector(query, "query", signal), options, signal);
  }

  /** @type {(item: unknown, given?: unknown) => Promise<unknown>} */
  async classify(item, given) {
    const { signal, ...options } = checkOptions(given);
    return this.#call("classify", this.#vector(item, "document", signal), options, signal);
  }

  save() {
    return this.#call("save");
  }

  async count() {
    return (await this.#call("describe")).count;
  }

  async labels() {
    return (await this.#call("describe")).labels;
  }

  close() {
    this.#opened?.then(({ connection, handle }) => connection.call("close", { handle })).catch(() => {});
    this.#opened = undefined;
  }

  /** @param {string} role */
  #role(role) {
    return this.#takesRoles ? { role } : {};
  }

  /** @type {(item: any, role: string, signal?: AbortSignal) => Promise<Float32Array>} */
  async #vector(item, role, signal) {
    return (isEmbedding(item) ? item : await this.#embedder.predict(item, { signal, ...this.#role(role) })).embedding;
  }

  /** @type {(method: string, argument?: unknown, options?: object, signal?: AbortSignal) => Promise<any>} */
  #call(method, argument, options = {}, signal = undefined) {
    const earlier = this.#latest;
    const calling = Promise.all([this.#opened, argument, earlier]).then(([place, ready]) => {
      if (!place || !this.#opened) throw new InputError("The index is closed.");
      if (place.connection.failure) {
        throw new BackendError("Python's worker died, and the index with it. Open a saved copy in a new Index.");
      }
      signal?.throwIfAborted(); // Once it is sent, it takes effect.
      return place.connection.call("use_index", { handle: place.handle, method, arguments: [ready], options });
    });
    this.#latest = Promise.allSettled([earlier, calling]).then(() => {});
    return calling;
  }
}

/** @param {any} item */
function isEmbedding(item) {
  return classOf(item?.embedding) === "Float32Array";
}

/** @type {(embedder: import("./handle.js").Handle, saved?: Blob) => Promise<import("./handle.js").Place>} */
async function open(embedder, saved) {
  const { handle } = await embedder.call("open_index", { saved: saved && new Uint8Array(await saved.arrayBuffer()) });
  return { connection: embedder.checkOpen().connection, handle };
}
