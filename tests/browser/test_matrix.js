export async function compareBackends({ task, model, backend, labels }) {
  return Promise.all(
    [backend, "wasm"].map(async (backend) => {
      const loaded = await tasklib.load(task, `/tiny/${model}`, { backend, labels, mean: 0, std: 255 });
      const { classes, data } = await loaded.predict("/small.png").finally(() => loaded.close());
      return data ?? classes.map(({ score }) => score);
    }),
  );
}
