export async function predict({ name }) {
  const options = { labels: ["0", "1", "2"], mean: 0, std: 1 };
  const model = await tasklib.load("image-classification", `/exports/keras_exports/${name}/model.json`, options);
  return model.predict("/exports/keras_exports/small.png");
}
