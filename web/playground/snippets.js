/** The JavaScript and the Python for what is on screen. */

/** @type {(value: unknown) => string} A file stands there by its name. */
const literal = (value) =>
  Array.isArray(value)
    ? `[${value.map(literal).join(", ")}]`
    : JSON.stringify(value instanceof File ? value.name : value);

/** @type {(value: unknown) => string} */
const pythonLiteral = (value) =>
  value === null ? "None" : typeof value === "boolean" ? (value ? "True" : "False") : literal(value);

/** @type {(choice: import("./choices.js").Choice, inputs: string[]) => {javascript: string, python: string}} */
export function snippets({ entry, options }, inputs) {
  const settings = Object.entries(options);
  const fields = settings.map(([name, value]) => `${name}: ${literal(value)}`).join(", ");
  const keywords = settings.map(
    ([name, value]) => `${name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`)}=${pythonLiteral(value)}`,
  );
  const given = inputs.map(literal).join(", ");
  const needsBrowser = options.backend || ["TFJS", "MediaPipe"].includes(entry.runtime);
  return {
    javascript: `<script src="tasklib.js"></script>
<script type="module">
  const model = await tasklib.${entry.name}.load(${fields && `{ ${fields} }`});
  const result = await model.predict(${given.replaceAll("<", "\\u003c")});
</script>`,
    python: `import tasklib${needsBrowser ? "  # In a browser: Pyodide, JupyterLite or PyScript." : ""}

model = await tasklib.${entry.name}.load(${keywords.join(", ")})
result = await model.predict(${given})`,
  };
}
