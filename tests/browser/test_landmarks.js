export async function draw({ result, options }) {
  const [image, canvas] = [await photo("/dist/samples/astronaut.png"), new OffscreenCanvas(1, 1)];
  result ??= await (await tasklib.load("image-segmentation", "Selfie")).predict(image);
  if (options.background?.endsWith(".png")) options.background = await photo(options.background);
  tasklib.draw(canvas, result, image, options);
  return [...new Uint32Array(canvas.getContext("2d").getImageData(0, 0, 512, 512).data.buffer)];
}

export async function predictTwice({ kind, options }) {
  const [model, image] = [await tasklib.load(`${kind}-landmarks`, options), await photo(`/${kind}/as it is.jpg`)];
  const inputs = [image, `/${kind}/turned left.jpg`, `/${kind}/12 megapixels.jpg`, image, new ImageData(300, 200)];
  return model.predictBatch(inputs).finally(() => model.close());
}

export async function useBundle() {
  const bundle = await (await fetch("/data/models/face_landmarker.task")).blob();
  const face = await (await tasklib.load("face-landmarks", bundle)).predict("/data/landmarks/portrait.jpg");
  const pose = await (await tasklib.load("pose-landmarks")).predict("/data/landmarks/pose.jpg", { mask: true });
  const wrong = await failure((async () => tasklib.point(pose, pose.objects[0], "tail"))());
  return [face, pose, tasklib.point(pose, pose.objects[0], "nose"), wrong];
}

export async function poseWithAndWithoutMask() {
  const [model, url] = [await tasklib.load("pose-landmarks"), "/data/landmarks/pose.jpg"];
  return Promise.all([model.predict(url), model.predict(url, { mask: true })]).finally(() => model.close());
}

export async function readPhoneVideo() {
  const model = await tasklib.load("face-landmarks");
  const videos = [0, 1, 2, 3, 4].map((number) =>
    Object.assign(document.createElement("video"), { src: `/${number}.mp4` }),
  );
  return model.predictBatch(videos).finally(() => model.close());
}

export async function watchWithSeek() {
  const model = await tasklib.load("pose-landmarks", { variant: "lite", smooth: false });
  const file = await (await fetch("/data/landmarks/video/pose_squats.mp4")).blob();
  const video = Object.assign(document.createElement("video"), { src: URL.createObjectURL(file), muted: true });
  const [frames, pictures] = [[], []];
  video.play();
  for await (const { result, picture, time } of model.watch(video)) {
    await new Promise((resolve) => setTimeout(resolve, 120)); // The video goes on meanwhile.
    const alone = await model.predict(picture);
    frames.push({ time, ...result.objects[0], alone: alone.objects[0].points });
    pictures.push(picture);
    if (frames.length === 4) video.currentTime = 0;
    if (frames.length === 8) break;
  }
  return [frames, pictures.every(({ width }) => width === 0)];
}
