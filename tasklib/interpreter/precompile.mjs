/**
 * Compiles the Python in wheels and zips to bytecode, with pyodide-build's compiler.
 * It runs inside Pyodide because bytecode belongs to the Python that wrote it.
 *
 * Usage: node precompile.mjs PYODIDE_FOLDER FOLDER_OF_ARCHIVES COMPILER_WHEEL...
 */

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [pyodideFolder, archives, ...wheels] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${pyodideFolder}/pyodide.mjs`).href);
const pyodide = await loadPyodide();

for (const wheel of wheels) pyodide.unpackArchive(new Uint8Array(readFileSync(wheel)), "zip");
pyodide.mountNodeFS("/archives", archives);
pyodide.runPython(`
from pathlib import Path
from pyodide_build._py_compile import _py_compile_archive_dir

_py_compile_archive_dir(Path("/archives"), keep=False, verbose=False)
`);
