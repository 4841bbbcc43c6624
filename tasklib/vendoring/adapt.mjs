/** Adapts scripts in place: `node adapt.mjs FOLDER NAME...`. It runs under Node, on a copy of the package. */

import { readFileSync, writeFileSync } from "node:fs";
import * as interpreter from "../interpreter/adapting.js";
import * as runtimes from "../runtimes/browser/adapting.js";

const [folder, ...names] = process.argv.slice(2);
for (const name of names) {
  const { adapted } = name.startsWith("pyodide/") ? interpreter : runtimes;
  writeFileSync(`${folder}/${name}`, adapted(name, readFileSync(`${folder}/${name}`, "utf8")));
}
