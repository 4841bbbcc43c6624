export async function answerSlices({ file, passages }) {
  const model = await tasklib.load("question-and-answer", `/tiny/${file}`, { vocab: "/tiny/vocab.txt" });
  const results = await model.predictBatch(passages.map((passage) => ["a?", passage]));
  const slices = results.map(({ answers: [best] }, i) => [
    best.text,
    passages[i].slice(best.startIndex, best.endIndex),
  ]);
  return [...slices, await model.predict("a?", "")];
}

export async function besideQna({ passages }) {
  const [theirs, ours] = [await window.qna.load(), await tasklib.QuestionAndAnswer.BertQA.TFJS.load()];
  const best = ([{ text, startIndex }]) => [text, startIndex];
  const each = (find) => Promise.all(passages.map(async (passage) => best(await find("open shut?", passage))));
  return [
    await each((q, p) => theirs.findAnswers(q, p)),
    await each(async (q, p) => (await ours.predict(q, p)).answers),
  ];
}

export async function besideToxicity({ threshold, toxicityLabels, texts }) {
  tasklib.configure({ context: "page" }); // Beside the page's own TFJS.
  const theirs = await window.toxicity.load(threshold ?? undefined, toxicityLabels ?? undefined);
  const elsewhere = threshold && { model: "/own/model.json", vocab: "/own/vocab.json" };
  const ours = await tasklib.SentimentDetection.Toxicity.TFJS.load({ threshold, toxicityLabels, ...elsewhere });
  return Promise.all(texts.map(async (text) => [await theirs.classify(text), await ours.predict(text)]));
}
