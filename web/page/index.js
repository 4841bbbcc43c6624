/** An index, as the page sees it. The page has its items embedded, and Python keeps the vectors. */

import { InputError } from "../../tasklib/host/browser/errors.js";
import { classOf } from "../../tasklib/host/browser/pictures.js";
import { asPlainData } from "./connection.js";
import { Handle } from "./handle.js";
import { Model } from "./model.js";
import { checkOptions } from "./options.js";

/** @typedef {{method: string, arguments: unknown[], options: object}} Request */

const MOST_REMOVED = 1000;

export class Index {
  #embedder;
  #takesRoles;
  /** @type {Promise<Handle> | undefined} */
  #opened;
  /** @type {{saved?: Blob, changes: Request[], removed: number}} What it is made from again if Python dies. */
  #history;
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
    this.#history = { saved: saved ? new Blob([/** @type {BlobPart} */ (saved)]) : undefined, changes: [], removed: 0 };
    this.#opened = this.#open(handle).then((place) => new Handle(place, () => this.#open(handle)));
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

  /** @param {number | Iterable<number> | {label?: unknown, name?: unknown}} which */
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
    this.#opened?.then((handle) => handle.close()).catch(() => {});
    this.#opened = undefined;
    this.#history = { changes: [], removed: 0 };
  }

  /** @param {Handle} embedder */
  async #open(embedder) {
    const { saved, changes } = this.#history;
    const { handle } = await embedder.call("open_index", { saved: saved && new Uint8Array(await saved.arrayBuffer()) });
    const { connection } = embedder.checkOpen();
    await Promise.all(changes.map((change) => connection.call("use_index", { handle, ...change })));
    return { connection, handle };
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
    const calling = Promise.all([this.#opened, argument, earlier]).then(([handle, ready]) => {
      if (!handle || !this.#opened) throw new InputError("The index is closed.");
      signal?.throwIfAborted(); // Once it is sent, it takes effect.
      return this.#send(handle, { method, arguments: [ready], options });
    });
    this.#latest = Promise.allSettled([earlier, calling]).then(() => {});
    return calling;
  }

  /** @type {(handle: Handle, request: Request) => Promise<any>} */
  async #send(handle, request) {
    const copy = asPlainData(() => structuredClone(request));
    const answer = await handle.call("use_index", copy);
    if (copy.method === "save") this.#history = { saved: new Blob([answer]), changes: [], removed: 0 };
    if (copy.method === "add" || copy.method === "remove") this.#history.changes.push(copy);
    if (copy.method === "remove") this.#history.removed += answer;
    // Saving lets go of the vectors that were removed.
    if (this.#history.removed > MOST_REMOVED) await this.#send(handle, { ...copy, method: "save", options: {} });
    return answer;
  }
}

/** @param {any} item */
function isEmbedding(item) {
  return classOf(item?.embedding) === "Float32Array";
}
