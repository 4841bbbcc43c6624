/** Runs the visitor's Python once, in a plain Pyodide with tasklib's wheel. It starts before the code comes. */

const home = new URL("..", import.meta.url);

/** @param {string} path */
async function fetched(path) {
  const response = await fetch(new URL(path, home));
  if (!response.ok) throw new Error(`${path} is not on this site (HTTP ${response.status}).`);
  return response;
}

function printer() {
  const decoder = new TextDecoder();
  return {
    write(/** @type {Uint8Array} */ bytes) {
      postMessage({ text: decoder.decode(bytes, { stream: true }) });
      return bytes.length;
    },
  };
}

async function start() {
  const site = await (await fetched("playground/site.json")).json();
  const local = new URL("pyodide/", home).href;
  const { loadPyodide } = await import(`${local}pyodide.mjs`);
  const pyodide = await loadPyodide({
    indexURL: new URL(".", new URL(site.wasm, home)).href,
    stdLibURL: `${local}python_stdlib.zip`,
    lockFileURL: `${local}pyodide-lock.json`,
    packageBaseUrl: local,
    packages: ["tasklib"],
  });
  pyodide.setStdout(printer());
  pyodide.setStderr(printer());
  const runner = pyodide.toPy({});
  pyodide.runPython(await (await fetched("playground/runner.py")).text(), { globals: runner });
  runner.get("use_site")(home.href, pyodide.toPy(site));
  return { FS: pyodide.FS, run: runner.get("run") };
}

const starting = start();
starting.catch(() => {}); // The run reports it.

self.onmessage = async ({ data: { code, files } }) => {
  try {
    const { FS, run } = await starting;
    for (const { name, file, url } of files) {
      FS.mkdirTree(`${FS.cwd()}/${name}`.replace(/\/[^/]*$/, ""));
      FS.writeFile(name, new Uint8Array(await (file ?? (await fetched(url))).arrayBuffer()));
    }
    for (const png of await run(code)) postMessage({ png: png.toJs() });
    postMessage({ isDone: true });
  } catch (error) {
    // Emscripten's errors are plain objects.
    const { message = JSON.stringify(error) } = Object(error);
    postMessage({ failure: message.trim().split("\n").at(-1) });
  }
};

export {};
