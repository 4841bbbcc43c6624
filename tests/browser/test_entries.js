export async function answer({ task, name, options, inputs, others }) {
  const model = await tasklib.load(task, name, options);
  const result = { ...(await model.predict(...inputs)), others: await model.predictBatch(others) };
  model.close();
  return result;
}
