export async function classify({ model, options = {} }) {
  const reports = [];
  const loaded = await tasklib.load("nl-classification", model, { ...options, onProgress: (it) => reports.push(it) });
  const texts = ["A warm, funny film.", "Dull, and far too long. ".repeat(30), "Lovely."];
  const best = (await loaded.predictBatch(texts)).map(({ classes }) => classes[0].className);
  return { best, cached: await loaded.cached, last: reports.findLast(({ file }) => file.endsWith("tensors")) };
}

export async function classifyFiles({ folder, names, asList }) {
  const files = await Promise.all(
    names.map(async (name) => new File([await (await fetch(folder + name)).blob()], name)),
  );
  const dropped = new DataTransfer();
  for (const file of files) dropped.items.add(file);
  return (await (await tasklib.load("nl-classification", asList ? files : dropped.files)).predict("good film"))
    .classes[0];
}

export async function runAtLengths({ url, lengths }) {
  const session = await tasklib.openSession(url);
  const outputs = [];
  for (const length of lengths) {
    const { y } = await session.run({ x: { data: new Float32Array(length).fill(1), shape: [1, length] } });
    outputs.push(y.data);
  }
  return outputs;
}
