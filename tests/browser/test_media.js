export async function loudness({ url }) {
  const options = { labels: ["a", "b"], modelRate: 16000, activation: "none" };
  const meter = await tasklib.load("audio-classification", "/meter.onnx", options);
  const { segments } = await meter.predict(url).finally(() => meter.close());
  return segments.map(({ classes }) => classes[0].score);
}

export async function readVideo({ url, rgba }) {
  const hands = await tasklib.load("hand-landmarks", { maxResults: 1 });
  const video = document.createElement("video");
  video.src = URL.createObjectURL(await (await fetch(url)).blob());
  await new Promise((resolve) => (video.onloadeddata = resolve));
  video.currentTime = 0.21;
  await new Promise((resolve) => (video.onseeked = resolve));
  const pixels = new ImageData(new Uint8ClampedArray(Uint8Array.fromBase64(rgba)), 480);
  return hands.predictBatch([video, pixels]).finally(() => hands.close());
}
