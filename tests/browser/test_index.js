export async function reopenIndex({ saved, more }) {
  const embedder = await tasklib.load("text-embedding");
  const index = new tasklib.Index(embedder, Uint8Array.from(saved));
  const steps = [];
  const adding = index.add(more, { label: "account", name: [null], onProgress: (step) => steps.push(step) });
  const { classes } = await index.classify("I cannot log in"); // It waits for the earlier call.
  const { matches } = await index.search("money back", { maxResults: 1 });
  const removed = await index.remove({ label: "delivery" });
  const kept = [await adding, removed, await index.count(), await index.labels(), steps.at(-1).loaded];
  embedder.close();
  return { classes, matches, kept, saved: [...(await index.save())] };
}

export async function misuseIndex() {
  const embedder = await tasklib.load("text-embedding");
  const index = new tasklib.Index(embedder);
  const stop = new AbortController();
  const many = Array(2000).fill("A sentence of some length, many times over.");
  return [
    await failure(index.add(many, { signal: stop.signal, onProgress: () => stop.abort() })),
    await failure(index.add(["a"], { lable: "b" })),
    await failure(new tasklib.Index(embedder, (await index.save()).slice(0, -1)).search("a")),
    String(await index.count()),
    await failure(Promise.resolve(index.close()).then(() => index.count())),
  ];
}

export async function changeIndex({ texts }) {
  const index = new tasklib.Index(await tasklib.load("text-embedding"));
  await index.add(texts, { label: ["billing", "delivery", "delivery"], name: ["a", "b", "c"] });
  await index.remove({ name: "b" });
  return (await index.search(texts[0], { label: "delivery" })).matches.map((match) => match.name);
}
