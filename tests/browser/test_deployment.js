export async function sum({ ending, url = `/tiny/arithmetic${ending}`, backend }) {
  const session = await tasklib.openSession(url, { backend });
  const tensor = { data: Float32Array.of(1, 2, 3, 4, 5, 6), shape: [2, 3] };
  return (await session.run({ a: tensor, b: tensor })).sum.data[5];
}

export async function sumAfresh({ url }) {
  await tasklib.clearCache();
  return sum({ url });
}

export async function useNamedEntries() {
  const zeroShot = await tasklib.load("nl-classification", { labels: ["sport", "cooking"] });
  const mobileNet = await tasklib.ImageClassification.MobileNet.TFJS.load({ alpha: 0.25, backend: "wasm" });
  return [
    await zeroShot.predict("Bake it for an hour."),
    await (await tasklib.load("image-segmentation")).predict("/data/images/segmentation_input_rotation0.jpg"),
    await mobileNet.predict("/data/images/burger.jpg"),
  ];
}

export async function answerWithDistilBert({ sha256 }) {
  return (await tasklib.load("question-and-answer", "DistilBert", { sha256 })).predict("a?", "the open cafe shut, x");
}

export async function runEveryRuntime({ more, task, file, input }) {
  return (await tasklib.load(task, `/data/${file}`, { runtime: "MediaPipe", maxResults: 4, ...more })).predict(input);
}

export async function useMirroredModel({ options }) {
  return (await tasklib.load("nl-classification", options)).predict("Bake it.", { labels: ["sport", "cooking"] });
}
