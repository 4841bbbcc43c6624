export async function predictCase({ task, file, loadOptions, text, options }) {
  const model = await tasklib.load(task, `/data/models/${file}`, loadOptions);
  const input = text ?? (await photo(`/case?${Math.random()}`));
  // The first call sends a picture whole, and later ones scale it in the page.
  const results = [await model.predict(input, options), await model.predict(input, options)];
  if (!text) results.push(await model.predict("/case", options));
  model.cleanUp();
  return results;
}

export async function faceAndSelfie() {
  const image = await photo("/dist/samples/astronaut.png");
  const entries = [tasklib.ObjectDetection.BlazeFace.TFLite, tasklib.ImageSegmentation.Selfie.TFLite];
  return Promise.all(entries.map(async (entry) => (await entry.load()).predict(image)));
}

export async function sentiment({ url, text }) {
  const bytes = await (await fetch(url)).arrayBuffer();
  const model = await tasklib.SentimentDetection.CustomModel.TFLite.load({ model: bytes, lowercase: false });
  return [await model.predict(text), await model.predict(text, { threshold: 0.9 })];
}

export async function provokeErrors() {
  const { CustomModel, BlazeFace } = tasklib.ObjectDetection;
  const image = await photo("/dist/samples/astronaut.png");
  const [model, closed] = [await BlazeFace.TFLite.load(), await BlazeFace.TFLite.load()];
  closed.cleanUp();
  closed.cleanUp();
  const failures = await Promise.all(
    [
      CustomModel.TFLite.load({ model: "/dist/samples/astronaut.png" }),
      CustomModel.TFLite.load({ model: "absent.tflite" }),
      CustomModel.TFLite.load(),
      BlazeFace.TFLite.load({ maxResult: 1 }),
      BlazeFace.TFLite.load({ max_results: 1 }),
      BlazeFace.TFLite.load({ backend: "webgl" }),
      tasklib.load("image-classification", "Nonesuch"),
      tasklib.load("juggling"),
      model.predict(image, { scoreThreshold: "high" }),
      model.predict(image, { maxResults: () => 1 }),
      model.predict(document.body),
      model.predict(new Image()),
      model.predict(image, { signal: AbortSignal.abort() }),
      closed.predict(image),
    ].map(failure),
  );
  return [failures, await model.predict(image)];
}

export async function afterUnknownOperator({ url, text }) {
  const odd = "/data/models/test_model_nl_classifier.tflite";
  const message = await failure(tasklib.load("nl-classification", odd));
  return [message, await (await tasklib.load("nl-classification", url, { lowercase: false })).predict(text)];
}

export async function predictThenRepaint() {
  const model = await tasklib.load("object-detection", "BlazeFace");
  const image = await photo("/dist/samples/astronaut.png");
  const context = new OffscreenCanvas(512, 512).getContext("2d");
  const burst = () =>
    Promise.all(
      [true, false, true, false].map((withFace) => {
        withFace ? context.drawImage(image, 0, 0) : context.fillRect(0, 0, 512, 512);
        return model.predict(context.canvas);
      }),
    );
  const batch = await model.predictBatch([image, context.canvas]);
  return [...batch, ...(await burst()), ...(await burst())].map(({ objects }) => objects.length);
}
