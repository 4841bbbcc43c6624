/**
 * The plugin `tasklib/esbuild`. Other bundlers copy each file that a `new URL("./file", import.meta.url)` names.
 * esbuild copies only what is imported, so this turns those of tasklib's entries into imports.
 */

import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";

const ADDRESS = /new URL\("\.\/(.+?)", import\.meta\.url\)/g;
const PREFIX = "tasklib-file:";

export default function tasklib() {
  return {
    name: "tasklib",
    /** @param {any} build */
    setup(build) {
      const isModule = build.initialOptions.format === "esm";
      const base = isModule
        ? "import.meta.url"
        : "globalThis.document?.currentScript?.src ?? globalThis.location?.href";

      build.onLoad({ filter: /[\\/]bundler(-[\w-]+)?\.mjs$/ }, async (/** @type {{path: string}} */ { path }) => {
        const source = await readFile(path, "utf8");
        if (!source.startsWith("import { addFiles }")) return undefined;
        /** @type {string[]} */
        const imports = [];
        const body = source.replace(ADDRESS, (_, name) => {
          const variable = `file${imports.length}`;
          imports.push(`import ${variable} from ${JSON.stringify(PREFIX + join(dirname(path), name))};`);
          return `new URL(${variable}, base)`;
        });
        return { contents: [...imports, `const base = ${base};`, body].join("\n") };
      });

      build.onResolve({ filter: new RegExp(`^${PREFIX}`) }, (/** @type {{path: string}} */ { path }) => ({
        path: path.slice(PREFIX.length),
        namespace: "tasklib",
      }));

      build.onLoad({ filter: /./, namespace: "tasklib" }, async (/** @type {{path: string}} */ { path }) => ({
        contents: await readFile(path),
        loader: "file",
      }));
    },
  };
}
