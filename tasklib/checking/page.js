/** The page of `tasklib check`. It runs each job in turn, and posts its result or its error back. */

const library = "./tasklib.mjs"; // It lies beside this file only in the vendored folder.
const tasklib = await import(library);

/** @type {(key: string, value: any) => unknown} */
const withPlainLists = (_, value) => (ArrayBuffer.isView(value) ? Array.from(/** @type {any} */ (value)) : value);

/** @param {{entry: string, options: object, inputs: string[]}} job */
async function run({ entry, options, inputs }) {
  const [task, name, runtime] = entry.split(".");
  const model = await tasklib[task][name][runtime].load(options);
  try {
    return await model.predict(...inputs);
  } finally {
    model.close();
  }
}

for (const job of await (await fetch("jobs.json")).json()) {
  const answer = await run(job).then(
    (result) => ({ result }),
    (error) => ({ error: String(error) }),
  );
  await fetch("answers", { method: "POST", body: JSON.stringify(answer, withPlainLists) });
}

export {};
