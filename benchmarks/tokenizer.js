/** The page's half of tokenizer.py. */

import { probed } from "./probe.js";
import { library } from "./timing.js";

/** @typedef {{folder: string, text: string}} Settings */

/** @type {<T>(work: () => T) => Promise<[milliseconds: number, result: Awaited<T>]>} */
async function timed(work) {
  const start = performance.now();
  const result = await work();
  return [performance.now() - start, result];
}

/** @param {Settings} settings */
export async function tasklib({ folder, text }) {
  const { tasklib: loaded, module, python } = await probed();
  await loaded.preload({ task: "nl-classification" });
  python.globals.set("file", await (await fetch(`${folder}tokenizer.json`)).bytes());
  python.globals.set("text", text);
  python.runPython(`
    from tasklib.formats.vocabulary import read_vocab
    from tasklib.processing.text.reader import tokenizer_of
  `);
  const before = module.HEAPU8.length;
  const [loading] = await timed(() => python.runPython("tokenizer = tokenizer_of(read_vocab(file.to_bytes()))"));
  const [encoding, count] = await timed(() => python.runPython("len(tokenizer.encode(text))"));
  return [loading, (module.HEAPU8.length - before) / 1e6, encoding, count];
}

/** @param {Settings} settings */
export async function peer({ folder, text }) {
  const { Tokenizer } = await library("/tokenizers/dist/tokenizers.min.mjs");
  const file = await (await fetch(`${folder}tokenizer.json`)).text();
  const heapSize = () => {
    /** @type {any} */ (globalThis).gc();
    return /** @type {any} */ (performance).memory.usedJSHeapSize;
  };
  const before = heapSize();
  const [loading, tokenizer] = await timed(() => new Tokenizer(JSON.parse(file), {}));
  const megabytes = (heapSize() - before) / 1e6;
  const [encoding, { ids }] = await timed(() => tokenizer.encode(text, { add_special_tokens: false }));
  return [loading, megabytes, encoding, ids.length];
}
