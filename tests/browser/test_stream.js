const sleep = (delay) => new Promise((resolve) => setTimeout(resolve, delay));
const faceModel = () => tasklib.load("object-detection", "BlazeFace");

async function recordedVideo() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 512, height: 512 });
  const [context, image] = [canvas.getContext("2d"), await photo("/dist/samples/astronaut.png")];
  const recorder = new MediaRecorder(canvas.captureStream());
  recorder.start();
  for (let frame = 0; frame < 60; frame++) {
    frame < 30 ? context.fillRect(0, 0, 512, 512) : context.drawImage(image, 0, 0);
    await sleep(33);
  }
  const { data } = await new Promise((resolve) => {
    recorder.ondataavailable = resolve;
    recorder.stop();
  });
  const video = Object.assign(document.createElement("video"), { src: URL.createObjectURL(data), muted: true });
  document.body.append(video);
  return { video };
}

export async function followCamera() {
  const model = await faceModel();
  const camera = await navigator.mediaDevices.getUserMedia({ video: true });
  const [counts, controller] = [[], new AbortController()];
  for (const [end, options] of [
    [],
    [() => controller.abort(), { signal: controller.signal }],
    [() => camera.getTracks()[0].stop()],
  ]) {
    let count = 0;
    for await (const _ of model.stream(camera, options)) {
      if (++count === 5 && (end ? end() : true)) break;
    }
    counts.push(count);
  }
  return counts;
}

export async function followRecording() {
  const model = await faceModel();
  const { video } = await recordedVideo();
  const faces = [];
  let whilePaused;
  video.play();
  for await (const { objects } of model.stream(video)) {
    faces.push(objects.length);
    await sleep(150);
    if (!objects.length || whilePaused !== undefined) continue;
    video.pause();
    whilePaused = faces.length;
    sleep(1000).then(() => {
      whilePaused = faces.length - whilePaused;
      video.currentTime = 0;
      video.play();
    });
  }
  return [faces, whilePaused];
}

export async function draw() {
  const model = await faceModel();
  const image = await photo("/dist/samples/astronaut.png");
  const [plain, boxed] = [new OffscreenCanvas(1, 1), document.createElement("canvas")];
  const result = await model.predict(image);
  tasklib.draw(plain, { objects: [] }, image);
  tasklib.draw(boxed, result, image);
  const { originX, originY, width } = result.objects[0].boundingBox;
  const pixel = (canvas, x) => String(canvas.getContext("2d").getImageData(x, originY + 40, 1, 1).data);
  const changed = [originX, originX + width / 2, originX + width].map((x) => pixel(plain, x) !== pixel(boxed, x));
  return [[boxed.width, boxed.height], changed, await failure((async () => tasklib.draw(result, boxed))())];
}

export async function streamWithBadInput({ pictures, texts }) {
  const good = await (await fetch("/data/images/burger.jpg")).blob();
  const name = (outcome) => (outcome instanceof tasklib.InputError ? "error" : outcome.classes[0].className);
  const found = [];
  for (const [model, inputs] of [
    [await tasklib.load("image-classification", pictures), [good, good.slice(0, 100), 7, good]],
    [await tasklib.load("nl-classification", texts), ["What a waste of my time.", 7, null, "A waste."]],
  ]) {
    const done = [];
    const batch = await model.predictBatch(inputs, { onError: "return", onProgress: (it) => done.push(it) });
    const streamed = await Array.fromAsync(model.stream(inputs, { onError: "return" }));
    const message = await model.predictBatch(inputs).catch((error) => error.message);
    const option = await model.predictBatch(inputs, { onError: "return", maxResults: 0 }).catch(String);
    found.push([batch.map(name), streamed.map(name), done.at(-1), message.slice(0, 10), /maxResults/.test(option)]);
  }
  return found;
}
