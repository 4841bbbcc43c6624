/** Runs the visitor's Python in a plain Pyodide with tasklib's wheel. As in a notebook, the last value is shown. */

const RUNNER = `
import traceback
from pyodide.code import eval_code_async

async def run(code):
    try:
        value = await eval_code_async(code, {"__name__": "__main__"}, filename="your code")
    except BaseException as error:
        ours = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "your code"]
        print(*(f"Line {frame.lineno}:" for frame in ours[-1:]), *traceback.format_exception_only(error), end="")
        return None
    if hasattr(value, "_repr_png_"):
        return value._repr_png_()
    if value is not None:
        print(repr(value))

run`;

/** @type {Promise<{pyodide: any, run: any}> | undefined} */
let starting;

/** @param {string} home */
async function start(home) {
  const { loadPyodide } = await import(`${home}pyodide/pyodide.mjs`);
  const pyodide = await loadPyodide({ packages: ["tasklib"] });
  const stream = { batched: (/** @type {string} */ line) => postMessage({ text: `${line}\n` }) };
  pyodide.setStdout(stream);
  pyodide.setStderr(stream);
  pyodide.pyimport("tasklib").configure.callKwargs({ cdn: `${home}npm/` });
  pyodide.FS.mkdir("samples");
  return { pyodide, run: pyodide.runPython(RUNNER) };
}

self.onmessage = async ({ data: { code, files, home } }) => {
  try {
    starting ??= start(home);
    const { pyodide, run } = await starting;
    for (const { name, file, url } of files) {
      const bytes = await (file ?? (await fetch(new URL(url, home)))).arrayBuffer();
      pyodide.FS.writeFile(name, new Uint8Array(bytes));
    }
    const png = await run(code);
    postMessage({ png: png?.toJs(), isDone: true });
    png?.destroy();
  } catch (error) {
    postMessage({ failure: String(error).trim().split("\n").at(-1) });
  }
};

export {};
