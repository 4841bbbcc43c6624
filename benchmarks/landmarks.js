/** The page's half of landmarks.py. */

import { bare } from "./contenders.js";
import { decoded, inTurns, library } from "./timing.js";

const ROUNDS = 60;

/** @param {{kind: string, photo: string, threads: number, model?: string, network?: string, mask?: boolean}} settings */
export async function measure({ kind, photo, threads, model, network, mask }) {
  const image = await decoded(`/data/landmarks/${photo}`);
  const frames = [0, 2, 4, 2].map((shift) => webcamFrame(image, shift));
  let count = 0;
  const nextFrame = () => frames[count++ % frames.length];
  function* endless() {
    for (;;) yield nextFrame();
  }
  const tasklib = await library("/dist/tasklib.mjs");
  const loaded = await tasklib.load(`${kind}-landmarks`, {
    model,
    numThreads: threads,
    maxResults: 1,
    ...(mask && { mask }),
  });
  const stream = loaded.stream(endless());
  const ours = { call: async () => String((await stream.next()).value.objects.length), expected: "1" };
  if (network) return inTurns({ ours, bare: { call: await bare({ model: network, threads }) } }, ROUNDS);

  const vision = await library("/mediapipe/vision_bundle.mjs");
  const files = await vision.FilesetResolver.forVisionTasks("/mediapipe/wasm");
  const options = { baseOptions: { modelAssetPath: model }, runningMode: "VIDEO", outputFaceBlendshapes: true };
  const theirs = await vision.FaceLandmarker.createFromOptions(files, options);
  const call = () => String(theirs.detectForVideo(nextFrame(), 33 * count).faceLandmarks.length);
  return inTurns({ ours, theirs: { call, expected: "1" } }, ROUNDS);
}

/** @type {(image: HTMLImageElement, shift: number) => ImageBitmap} */
function webcamFrame(image, shift) {
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(640, 480).getContext("2d"));
  context.drawImage(image, shift, 0, 640, (640 * image.height) / image.width);
  return context.canvas.transferToImageBitmap();
}
