/** Writes the JavaScript and the Python that would give what is on screen. */

/** @import {Choice} from "./choice.js" */

/** @param {string} name */
const snakeCase = (name) => name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);

/** @type {(value: unknown, words: Record<string, string>) => string} A file is written as its name. */
function literal(value, words) {
  if (value instanceof File) return literal(value.name, words);
  if (Array.isArray(value)) return `[${value.map((item) => literal(item, words)).join(", ")}]`;
  if (value && typeof value === "object") {
    const pairs = Object.entries(value).map((pair) => pair.map((item) => literal(item, words)).join(": "));
    return `{${pairs.join(", ")}}`;
  }
  return words[JSON.stringify(value)] ?? JSON.stringify(value);
}

/** An HTML parser would end the script at a "</script>" inside a string. @param {unknown} value */
const inJavaScript = (value) => literal(value, {}).replaceAll("<", "\\u003c");

/** @param {unknown} value */
const inPython = (value) => literal(value, { null: "None", true: "True", false: "False" });

/** @type {(inputs: unknown[], options?: object) => string} */
function javascriptArguments(inputs, options = {}) {
  const fields = Object.entries(options).map(
    ([name, value]) => `${/^[a-z]\w*$/i.test(name) ? name : inJavaScript(name)}: ${inJavaScript(value)}`,
  );
  return [...inputs.map(inJavaScript), ...(fields.length ? [`{ ${fields.join(", ")} }`] : [])].join(", ");
}

/** @type {(inputs: unknown[], options?: object) => string} */
function pythonArguments(inputs, options = {}) {
  const keywords = Object.entries(options).map(([name, value]) =>
    /^[a-z]\w*$/i.test(name) ? `${snakeCase(name)}=${inPython(value)}` : `**${inPython({ [name]: value })}`,
  );
  return [...inputs.map(inPython), ...keywords].join(", ");
}

/** @type {(choice: Choice, write: typeof pythonArguments, declare: string) => string[]} */
function steps({ demo, entry, options, predictOptions, texts, media, lines, examples }, write, declare) {
  const loading = `${declare}model = await tasklib.${entry.name}.load(${write([], options)})`;
  const inputs = media ? [media.name] : [texts.question, texts.text].filter((text) => text !== undefined);
  if (!demo.index) return [loading, `${declare}result = await model.predict(${write(inputs, predictOptions)})`];
  const additions =
    demo.index === "search"
      ? lines.map((line) => write([[line]], { name: line }))
      : examples.map(({ name, label }) => write([[name]], { label }));
  return [
    loading,
    `${declare}index = ${declare && "new "}tasklib.Index(model)`,
    ...additions.map((addition) => `await index.add(${addition})`),
    `${declare}result = await index.${demo.index === "search" ? "search" : "classify"}(${write(inputs)})`,
  ];
}

/** @param {Choice} choice */
const isDrawn = ({ demo }) => demo.group === "Pictures" && !demo.index && demo.task !== "IMAGE_CLASSIFICATION";

/** @param {Choice} choice */
export function javascript(choice) {
  const lines = steps(choice, javascriptArguments, "const ");
  if (isDrawn(choice)) {
    const { background } = choice.demo;
    lines.push(
      `const image = Object.assign(new Image(), { src: ${inJavaScript(choice.media?.name)} })`,
      "await image.decode()",
      `tasklib.draw(document.querySelector("canvas"), result, image${background ? `, { background: "${background}" }` : ""})`,
    );
  }
  const brief = "(key, value) => (ArrayBuffer.isView(value) ? value.length + ' numbers' : value)";
  lines.push(`const brief = ${brief}`, 'document.querySelector("pre").textContent = JSON.stringify(result, brief, 2)');
  return `<!doctype html>
<meta charset="utf-8">
${isDrawn(choice) ? "<canvas></canvas>" : ""}<pre>Loading…</pre>
<script src="tasklib.js"></script>
<script type="module">
${lines.map((line) => `  ${line};`).join("\n")}
</script>`;
}

/** @param {Choice} choice */
export function python(choice) {
  const { demo, entry, backend, media } = choice;
  const needsBrowser = backend || ["TFJS", "MediaPipe"].includes(entry.runtime);
  const lines = [...steps(choice, pythonArguments, ""), "for row in result.to_rows()[:12]:", "    print(row)"];
  if (isDrawn(choice)) {
    const options = demo.background ? { background: demo.background } : {};
    lines.push(`await tasklib.draw(result, ${pythonArguments([media?.name], options)})`);
  }
  return `import tasklib${needsBrowser ? "  # In a browser: Pyodide, JupyterLite or PyScript." : ""}\n\n${lines.join("\n")}\n`;
}
