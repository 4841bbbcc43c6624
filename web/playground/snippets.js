/** Writes the JavaScript and the Python that would give what is on screen. */

/** @import {Choice} from "./choice.js" */

/** @param {string} name */
const snakeCase = (name) => name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);

/** Where the code expects the files of a model that has several. */
export const MODEL_FOLDER = "my-model/";

/** @type {(value: unknown, words: Record<string, string>) => string} A file is written as its name. */
function literal(value, words) {
  if (value instanceof File) return literal(value.name, words);
  if (Array.isArray(value) && value[0] instanceof File) return literal(MODEL_FOLDER, words);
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
function steps({ demo, source, loadOptions, predictOptions, texts, media, lines, examples }, write, declare) {
  const task = demo.task.toLowerCase().replaceAll("_", "-");
  const loading = `${declare}model = await tasklib.load(${write([task, source ?? MODEL_FOLDER], loadOptions)})`;
  const inputs = media ? [media.name] : [texts.question, texts.text].filter((text) => text !== undefined);
  if (!demo.index) return [loading, `${declare}result = await model.predict(${write(inputs, predictOptions)})`];
  const classes = [...Map.groupBy(examples, ({ label }) => label)];
  const additions =
    demo.index === "search"
      ? lines.map((line) => write([[line]], { name: line }))
      : classes.map(([label, members]) => write([members.map(({ name }) => name)], { label }));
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
    const options = javascriptArguments([], choice.drawOptions);
    lines.push(
      `const image = Object.assign(new Image(), { src: ${inJavaScript(choice.media?.name)} })`,
      "await image.decode()",
      `tasklib.draw(document.querySelector("canvas"), result, image${options && `, ${options}`})`,
    );
  }
  lines.push("output.textContent = JSON.stringify(result, brief, 2)");
  return `<!doctype html>
<!-- Save this beside tasklib.js, and open it from the same server. -->
<meta charset="utf-8">
${isDrawn(choice) ? "<canvas></canvas>" : ""}<pre>Loading…</pre>
<script src="tasklib.js"></script>
<script type="module">
  const output = document.querySelector("pre");
  const brief = (key, value) => (ArrayBuffer.isView(value) ? value.length + " numbers" : value);
  try {
${lines.map((line) => `    ${line};`).join("\n")}
  } catch (error) {
    output.textContent = error;
  }
</script>`;
}

/** @param {Choice} choice */
export function python(choice) {
  const { entry, isOwn, loadOptions, drawOptions, media } = choice;
  const runtime = isOwn ? (loadOptions.file?.endsWith(".json") ? "TFJS" : loadOptions.runtime) : entry.runtime;
  const needsBrowser = loadOptions.backend || ["TFJS", "MediaPipe"].includes(runtime);
  const lines = [...steps(choice, pythonArguments, ""), "for row in result.to_rows():", "    print(row)"];
  if (isDrawn(choice)) {
    const drawing = `drawing = await tasklib.draw(result, ${pythonArguments([media?.name], drawOptions)})`;
    lines.push(drawing, 'drawing.save("result.png")');
  }
  const place = media ? `# Run this where ${inPython(media.name)} is.\n` : "";
  return `${place}import asyncio
import tasklib${needsBrowser ? "  # This runtime or backend needs a browser, and does not run on CPython." : ""}

async def main():
${lines.map((line) => `    ${line}`).join("\n")}

asyncio.run(main())
`;
}
