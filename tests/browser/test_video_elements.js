import { colourModel } from "../support/pages.js";

async function videos() {
  const { model, colours } = await colourModel();
  const src = URL.createObjectURL(await (await fetch("/clip.webm")).blob());
  const videoWith = (properties) => Object.assign(document.createElement("video"), { muted: true, ...properties });
  async function firstWatched(video) {
    for await (const { picture } of model.watch(video, { signal: AbortSignal.timeout(20_000) })) {
      return await colours(picture);
    }
  }
  return { model, colours, src, videoWith, firstWatched };
}

export async function watchPaused() {
  const { model, colours, src, videoWith } = await videos();
  const [video, found, stop] = [videoWith({ src }), [], new AbortController()];
  const request = video.requestVideoFrameCallback.bind(video);
  video.requestVideoFrameCallback = () => request(() => {});
  setTimeout(() => stop.abort(), 20_000);
  for await (const { picture } of model.watch(video, { signal: stop.signal })) {
    found.push(await colours(picture));
    if (found.length === 1) video.currentTime = 1.5;
    else setTimeout(() => stop.abort(), 700);
  }
  return found;
}

export async function watchWhileLoading() {
  const { src, videoWith, firstWatched } = await videos();
  const found = [];
  for (const delay of [0, 1, 2, 4, 8]) {
    const video = videoWith({ src, preload: "auto" });
    await new Promise((resolve) => setTimeout(resolve, delay));
    found.push(await firstWatched(video));
    video.currentTime = 1.5;
    await new Promise((resolve) => setTimeout(resolve, delay));
    found.push(await firstWatched(video));
  }
  return found;
}

export async function watchUndecoded() {
  const { src, videoWith, firstWatched } = await videos();
  const video = videoWith({ src, preload: "metadata" });
  await new Promise((resolve) => (video.onloadeddata = resolve));
  return firstWatched(video);
}

export async function trackAcrossSources() {
  const model = await tasklib.load("object-detection", "BlazeFace");
  const [video, ids] = [Object.assign(document.createElement("video"), { src: "/face.webm" }), []];
  for await (const { objects } of model.stream(video, { signal: AbortSignal.timeout(20_000) })) {
    if (ids.push(objects[0].trackId) === 2) break;
    video.src = "/face.webm?another";
  }
  return ids;
}

export async function trySources({ reader }) {
  const { colours, src, videoWith, firstWatched } = await videos();
  const read = { colours, firstWatched }[reader];
  // WebKit collects a loose video.
  const videoOf = (innerHTML) => document.body.appendChild(videoWith({ innerHTML }));
  const [absent, unknown] = ['<source src="/absent">', '<source src="/clip.webm" type="video/unknown">'];
  const [found, messages] = [[await read(videoOf(`${absent}${unknown}<source src="${src}">`))], []];
  for (const sources of [absent, unknown]) {
    const video = videoOf(sources);
    messages.push(await failure(read(video)), await failure(read(video)));
    video.firstChild.outerHTML = `<source src="${src}">`;
    video.load();
    found.push(await read(video));
    video.src = src;
    found.push(await read(video));
  }
  for (const video of document.querySelectorAll("video")) video.remove();
  return [found, messages];
}
