/** What `tasklib vendor` has written down of the options and the built-in models, and which of those are cached. */

import { listCache, listModels } from "../tasklib.mjs";
import { DEMOS } from "./demos.js";

/**
 * @import {Entry} from "../tasklib.mjs"
 * @typedef {{kind: string, meaning: string, choices?: (string | number)[]}} Option
 * @typedef {{megabytes: number, address: string, defaults: Record<string, any>, variants: Record<string, any[]>}} Facts
 */

export const OWN_MODEL = "CustomModel";

/** @type {{options: Record<string, Option>, tasks: Record<string, {load: string[], predict: Record<string, any>}>, entries: Record<string, Facts>}} */
export const CATALOG = await (await fetch(new URL("catalog.json", import.meta.url))).json();

/** Anything smaller is a file of settings or a tokenizer, and not the network. */
const LEAST_NETWORK_BYTES = 10e6;

let cached = await listCache();

export async function noticeCache() {
  cached = await listCache();
}

/** A site's copy of a file has its publisher's host and path in its address too. @param {Entry} entry */
export function isCached({ name }) {
  const place = CATALOG.entries[name]?.address.replace("https://", "");
  return Boolean(place) && cached.some(({ url, size }) => size >= LEAST_NETWORK_BYTES && url.includes(place));
}

/**
 * The entries of each model that a demo offers, with the one that it opens on first.
 * @type {(demo: import("./demos.js").Demo) => Map<string, Entry[]>}
 */
export function modelsOf({ task, model, isOnlyModel }) {
  const models = Map.groupBy(listModels({ task }), ({ name }) => name.split(".")[1]);
  const taken = Object.values(DEMOS).flatMap((demo) => (demo.isOnlyModel ? [demo.model] : []));
  const offered = [...models].filter(
    ([name]) => name === OWN_MODEL || (isOnlyModel ? name === model : !taken.includes(name)),
  );
  return new Map(offered.toSorted(([first], [second]) => Number(second === model) - Number(first === model)));
}

/** The download that a model needs, if it is worth a mention. @param {Entry[]} entries */
export function sizeOf(entries) {
  const megabytes = CATALOG.entries[entries[0].name]?.megabytes;
  return megabytes >= 10 && !entries.some(isCached) ? `${megabytes} MB` : "";
}
