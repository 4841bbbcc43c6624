import { colourModel } from "../support/pages.js";

async function faceModel() {
  const model = await tasklib.load("object-detection", "BlazeFace");
  const url = "/dist/samples/astronaut.png";
  // A size's first picture goes to Python whole, and later ones are scaled in the page.
  const twice = async (source) => [await model.predict(source), await model.predict(source)];
  return { model, url, twice };
}

async function yuvFrames() {
  const { openFrame } = await import("/host/video-frame.js");
  function openYuv(left, right, layout) {
    const planes = Uint8Array.of(left, left, right, right, left, left, right, right, 128, 128, 128, 128);
    const frame = new VideoFrame(planes, { format: "I420", codedWidth: 4, codedHeight: 2, timestamp: 0, ...layout });
    return new Promise((resolve, reject) => openFrame(frame, (error, it) => (it ? resolve(it) : reject(error))));
  }
  const [black, white] = [16, 235]; // In video's range.
  return { openYuv, black, white };
}

export async function everySource() {
  const { model, url, twice } = await faceModel();
  const [image, blob] = [await photo(url), await (await fetch(url)).blob()];
  const canvases = [document.createElement("canvas"), new OffscreenCanvas(1, 1)];
  for (const canvas of canvases)
    Object.assign(canvas, { width: 512, height: 512 }).getContext("2d").drawImage(image, 0, 0);
  const video = Object.assign(document.createElement("video"), { srcObject: canvases[0].captureStream(), muted: true });
  const scaled = Object.assign(new Image(90, 30), { src: `${url}?scaled` });
  for (const element of [video, scaled]) document.body.appendChild(element).style.width = "100px";
  video.play();
  const results = [...(await Promise.all([video, scaled].map((loading) => model.predict(loading))))];
  for (const source of [
    image,
    video,
    scaled,
    ...canvases,
    canvases[0].getContext("2d").getImageData(0, 0, 512, 512),
    await createImageBitmap(blob),
    new VideoFrame(image, { timestamp: 0 }),
    blob,
    new File([blob], "a.png"),
    await blob.arrayBuffer(),
    url,
    new URL(url, location),
    URL.createObjectURL(blob),
  ])
    results.push(...(await twice(source)));
  return results;
}

export async function everyForm() {
  const { model, twice } = await faceModel();
  const image = await photo(`/form?${Math.random()}`);
  return [await model.predict("/plain"), await model.predict("/form"), ...(await twice(image))];
}

export async function unusablePictures({ foreign }) {
  const { model, url, twice } = await faceModel();
  const tainted = await photo(foreign);
  const canvas = new OffscreenCanvas(9, 9);
  canvas.getContext("2d").drawImage(tainted, 0, 0);
  const broken = (tag) => Object.assign(document.createElement(tag), { src: "/absent" });
  const failed = () =>
    new Promise((resolve) => {
      const video = document.body.appendChild(document.createElement("video")); // WebKit collects a loose one.
      video.appendChild(broken("source")).onerror = () => resolve(document.body.removeChild(video));
    });
  const closed = new VideoFrame(await photo(url), { timestamp: 0 });
  closed.close();
  const messages = [];
  for (const source of [
    tainted,
    tainted,
    canvas,
    foreign,
    broken("img"),
    broken("video"),
    await failed(),
    document.createElement("video"),
    new OffscreenCanvas(0, 5),
    closed,
    new Blob(["text"]),
    "/excessive.png",
  ])
    messages.push(await failure(model.predict(source)));
  return [
    messages,
    [await model.predict("/huge.jpg"), ...(await twice(await photo("/huge.jpg")))],
    await twice(await photo(url)),
  ];
}

export async function readSrcset() {
  const { thrice } = await colourModel();
  const dense = async (url) => {
    const image = Object.assign(new Image(), { srcset: `${url} 2x` });
    return image.decode().then(() => image);
  };
  const [detector, image] = [
    await tasklib.load("object-detection", "BlazeFace"),
    await dense("/dist/samples/astronaut.png"),
  ];
  const [faces, canvas] = [await detector.predictBatch([image, image, image]), new OffscreenCanvas(1, 1)];
  tasklib.draw(canvas, faces[0], image);
  return [await thrice(await dense("/flag.png")), faces, canvas.width];
}

export async function readThrice({ file }) {
  const image = await photo("/data/images/cats_and_dogs.jpg");
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext("2d").drawImage(image, 0, 0);
  const [pairs, load] = [[], () => tasklib.load("image-classification", `/data/${file}`, { maxResults: 5 })];
  for (const source of [image, canvas, await createImageBitmap(image)]) {
    const model = await load();
    pairs.push([await model.predict(source), await model.predict(source)]);
  }
  const swapped = (await load()).predict(image);
  image.src = "/data/images/burger.jpg";
  return [pairs, await swapped];
}

export async function readWhole() {
  async function firstResults(url, ...model) {
    const bitmap = await createImageBitmap(await (await fetch(url)).blob());
    const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
    canvas.getContext("2d").drawImage(bitmap, 0, 0);
    const results = [];
    for (const source of [bitmap, canvas, new VideoFrame(canvas, { timestamp: 0 })]) {
      results.push(await (await tasklib.load(...model)).predict(source));
    }
    return results;
  }
  const options = { labels: ["red", "green", "blue"], mean: 0, std: 255, activation: "none" };
  return [
    await firstResults("/flag.png", "image-classification", "/tiny/colours/", options),
    await firstResults("/turned.jpg", "object-detection", "BlazeFace"),
  ];
}

export async function readYuv({ layout }) {
  const { openYuv, black, white } = await yuvFrames();
  const picture = await openYuv(black, white, layout);
  return [picture.width, picture.rgba()];
}

export async function readOpenFrames() {
  const { openYuv, black, white } = await yuvFrames();
  (await openYuv(black, white)).close();
  const pictures = [await openYuv(white, white), await openYuv(black, black)];
  return pictures.map((picture) => picture.rgba()[1]);
}

export async function readUnplayedVideo() {
  const { colours } = await colourModel();
  const src = URL.createObjectURL(await (await fetch("/data/cases/red.webm")).blob());
  const videos = [1, 2].map(() => Object.assign(document.createElement("video"), { preload: "metadata", src }));
  const loaded = new Promise((resolve) => (videos[1].onloadeddata = resolve));
  return [await colours(videos[0]), await loaded.then(() => colours(videos[1])), await colours(videos[1])];
}

export async function readSvg() {
  const { thrice } = await colourModel();
  return [
    await thrice(await photo("/a.svg")),
    await thrice(await (await fetch("/a.svg")).blob()),
    await thrice("/a.svg"),
  ];
}

export async function readWebp({ numbers }) {
  const { model } = await faceModel();
  return model.predictBatch(numbers.map((number) => `/${number}.webp`));
}

export async function smooth() {
  const model = await tasklib.load("image-segmentation", "/same/", { confidence: ["red"], activation: "none" });
  const url = "/data/images/cats_and_dogs.jpg";
  return (await model.predictBatch([url, await photo(url)])).map((result) => result.confidence.red);
}

export async function abortStalledImage() {
  const { model } = await faceModel();
  const image = Object.assign(new Image(), { src: "/stalled.png" });
  const stalled = await failure(model.predict(image, { signal: AbortSignal.timeout(100) }));
  image.src = "";
  return [stalled, await failure(model.predict(new File(["%PDF"], "thesis.pdf")))];
}
