/** Where an app's bundler has put the folder's files. */

import { absolute } from "../names.js";

const ADVICE = 'With esbuild, add the plugin "tasklib/esbuild", which copies its files into the build. ';

/** @type {(() => Record<string, URL>)[]} They are called late, so importing is harmless where they would throw. */
const lists = [];
/** It is known only while the script first runs. */
const script = /** @type {HTMLScriptElement | undefined} */ (globalThis.document?.currentScript)?.src;

/** @param {() => Record<string, URL>} list gives the address of each file of one entry, by its path in the folder */
export function addFiles(list) {
  lists.push(list);
}

/** @returns {import("./connection.js").Home} */
export function home() {
  try {
    // Next.js gives addresses that begin with a slash, and a worker could not resolve those.
    const files = lists.flatMap((list) => Object.entries(list())).map(([name, { href }]) => [name, absolute(href)]);
    const assets = Object.fromEntries(files);
    return { here: new URL(".", assets["python.mjs"]).href, assets, advice: ADVICE };
  } catch {
    // The bundle is no module, so it has no `import.meta`. The folder's files may have been copied beside it.
    return { here: new URL(".", script || globalThis.location?.href || "file:").href, advice: ADVICE };
  }
}
