/**
 * What every adaptation of another package's script has in common. `tasklib vendor` runs them under Node as it writes
 * a folder. A browser runs them only on a script that its folder lacks.
 */

import { BackendError } from "./errors.js";

/**
 * Change another package's source. It throws if the pattern is absent, so that a new release cannot run unpatched.
 * @param {string} name what a message calls the source
 * @param {string} source
 * @param {string | RegExp} pattern
 * @param {string} replacement as for `String.replace`
 */
export function patch(name, source, pattern, replacement) {
  const isFound = typeof pattern === "string" ? source.includes(pattern) : source.search(pattern) >= 0;
  if (!isFound) {
    throw new BackendError(`${name} is not a release that tasklib can adapt: it lacks ${pattern}. Use the pinned one.`);
  }
  return source.replace(pattern, replacement);
}

/**
 * Give a module the export `given`, an object through which its importer hands it what it would find for itself.
 * That includes its address and its imports, which a bundler's development server would otherwise try to follow.
 * @param {string} source
 */
export function withGiven(source) {
  const closed = source.replace(/\bimport\.meta\.url\b/g, "given.url").replace(/(?<![\w$.])import\(/g, "given.import(");
  return `export const given = { url: import.meta.url };\n${closed}`;
}
