// biome-ignore lint/correctness/noUnusedVariables: conftest.py calls it.
async function install(wheel, files) {
  await pyodide.pyimport("micropip").install(wheel);
  pyodide.FS.mkdirTree("tests/contracts");
  for (const [name, text] of Object.entries(files)) pyodide.FS.writeFile(name, text);
}
