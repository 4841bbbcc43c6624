/** The page's half of landmarks.py. */

import { bare } from "./contenders.js";
import { decoded, inTurns, library } from "./timing.js";

const ROUNDS = 60;

/**
 * @param {{kind: string, photo: string, threads: number, model?: string, network?: string, mask?: boolean,
 *   yuv?: boolean}} settings
 */
export async function measure({ kind, photo, threads, model, network, mask, yuv }) {
  const image = await decoded(`/data/landmarks/${photo}`);
  const canvases = [0, 2, 4, 2].map((shift) => webcamFrame(image, shift));
  const frames = canvases.map((context) => (yuv ? inYuv(context) : context.canvas.transferToImageBitmap()));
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

/** @type {(image: HTMLImageElement, shift: number) => OffscreenCanvasRenderingContext2D} */
function webcamFrame(image, shift) {
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(640, 480).getContext("2d"));
  context.fillRect(0, 0, 640, 480); // A camera's frame has no transparent pixels.
  context.drawImage(image, shift, 0, 640, (640 * image.height) / image.width);
  return context;
}

/**
 * The picture as a camera delivers it: in BT.601, with one colour for each four pixels.
 * @param {OffscreenCanvasRenderingContext2D} context
 */
function inYuv(context) {
  const { width, height, data } = context.getImageData(0, 0, 640, 480);
  const count = width * height;
  const planes = new Uint8ClampedArray(1.5 * count);
  for (let pixel = 0; pixel < count; pixel++) {
    const [red, green, blue] = data.subarray(4 * pixel);
    const block = (Math.floor(pixel / width) >> 1) * (width / 2) + ((pixel % width) >> 1);
    planes[pixel] = 16 + 0.257 * red + 0.504 * green + 0.098 * blue;
    planes[count + block] = 128 - 0.148 * red - 0.291 * green + 0.439 * blue;
    planes[1.25 * count + block] = 128 + 0.439 * red - 0.368 * green - 0.071 * blue;
  }
  /** @type {VideoColorSpaceInit} */
  const colorSpace = { matrix: "smpte170m", primaries: "smpte170m", transfer: "smpte170m", fullRange: false };
  return new VideoFrame(planes, { format: "I420", codedWidth: width, codedHeight: height, timestamp: 0, colorSpace });
}
