/**
 * Runs bytecode.py on a folder. It does so inside Pyodide, because bytecode belongs to the Python that wrote it.
 * PYTHONNODEBUGRANGES leaves out the column numbers that tracebacks would show.
 *
 * Usage: node bytecode.mjs PYODIDE_FOLDER FOLDER OPTIMIZE
 */

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [pyodideFolder, folder, optimize] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${pyodideFolder}/pyodide.mjs`).href);
const pyodide = await loadPyodide({ env: { PYTHONNODEBUGRANGES: "1", PYTHONHASHSEED: "0" } });

pyodide.mountNodeFS("/sources", folder);
pyodide.runPython(readFileSync(new URL("bytecode.py", import.meta.url), "utf8"));
pyodide.runPython(`replace_sources('/sources', ${optimize})`);
