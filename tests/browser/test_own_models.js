export async function predict({ task, model, picture, options }) {
  return (await tasklib.load(task, model, options)).predict(picture);
}

export async function besideTeachableMachine({ photos, other }) {
  const folder = "/data/tfjs/teachable_machine/";
  await window.tf.setBackend("cpu");
  const theirs = await window.tmImage.load(`${folder}model.json`, `${folder}metadata.json`);
  const [ours, lite] = await Promise.all([folder, other].map((model) => tasklib.load("image-classification", model)));
  const images = await Promise.all(photos.map(photo));
  const pairs = images.map(async (image) => [await theirs.predict(image), (await ours.predict(image)).classes]);
  return [await Promise.all(pairs), await lite.predict(photos[0])];
}

export async function enlargeInTiles() {
  const model = await tasklib.SuperResolution.Esrgan.TFJS.load({ scale: 3 });
  const [reports, controller] = [[], new AbortController()];
  let begun = 0;
  const stopping = { tileSize: 64, signal: controller.signal, onProgress: () => controller.abort(void begun++) };
  const aborted = await failure(model.predict("/dist/samples/astronaut.png", stopping));
  const onProgress = ({ loaded, total }) => reports.push(`${loaded}/${total}`);
  const tiled = await model.predict(await photo("/odd.png"), { tileSize: 56, onProgress });
  return [await model.predict("/odd.png"), tiled, reports, aborted, begun];
}

export async function loadByFileName() {
  return [
    (await tasklib.load("image-classification", "mobilenet.tflite")).labels.length,
    (await tasklib.load("object-detection", "BlazeFace.TFLite")).labels,
    await failure(tasklib.load("object-detection", "BlazeFce")),
    await failure(tasklib.load("object-detection", new File(["%PDF-1.4"], "thesis.pdf"))),
  ];
}

export async function openWithExternalData({ place, backend }) {
  const session = await tasklib.openSession(`/${place}/model.onnx`, { backend });
  return (await session.run({ x: { shape: [1, 4, 4, 3], data: new Float32Array(48).fill(3) } })).y.data;
}
