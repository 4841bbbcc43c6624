export async function distilBertOnTflite({ file, vocab, question, context }) {
  const model = await tasklib.QuestionAndAnswer.CustomModel.TFLite.load({ model: `/exports/${file}`, vocab });
  return model.predict(question, context);
}

export async function embedAll({ texts }) {
  const model = await tasklib.load("text-embedding");
  const results = [];
  for (const text of texts) results.push(await model.predict(text));
  model.close();
  return results;
}

export async function multilingualSearch({ desks, tickets }) {
  const embedder = await tasklib.load("text-embedding", "Multilingual");
  const index = new tasklib.Index(embedder);
  for (const [label, meaning] of Object.entries(desks)) await index.add([meaning].flat(), { label });
  const found = await Promise.all(tickets.map((ticket) => index.search(ticket)));
  embedder.close();
  return found.map(({ matches }) => matches[0].label);
}

export async function answerAll({ model: location, pairs }) {
  const model = await tasklib.load("question-and-answer", location);
  return model.predictBatch(pairs).finally(() => model.close());
}
