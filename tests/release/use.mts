// Calls as the docs show them. It is only type-checked.
import * as tasklib from "./tasklib.mjs";

const signal = AbortSignal.timeout(1);
const onProgress = ({ file, loaded, total }: tasklib.Progress) => [file, loaded, total];
tasklib.configure({ context: "page", cdn: "/npm/" });
await tasklib.preload({ task: "object-detection", runtime: "TFLite", backend: "wasm", onProgress, signal });
const entries: tasklib.Entry[] = tasklib.listModels({ task: "object-detection", runtime: "TFLite" });
const urls: string[][] = tasklib.dependencyPackages("TFJS", "webgl", "3.6.0");
await tasklib.clearCache((await tasklib.listCache())[0].url);

const model = await tasklib.load("object-detection", "a.tflite", { labels: ["a"], maxResults: 1, onProgress, signal });
const result: tasklib.DetectionResult = await model.predict(new Image(), { scoreThreshold: 0.5, minScore: 0.5, signal });
const batch: tasklib.DetectionResult[] = await model.predictBatch(["a.png"], { maxResults: 1 });
for await (const each of model.stream(document.createElement("video"), { signal })) each.objects[0].boundingBox.originX;
tasklib.draw(new OffscreenCanvas(1, 1), result, new Image());
model.cleanUp();

const answerer = await tasklib.QuestionAndAnswer.DistilBert.ONNX.load({ numThreads: 1 });
const answers: tasklib.AnswerResult = await answerer.predict("Who?", "Me.", { maxResults: 1 });
const session: tasklib.Session = await tasklib.openSession("a.onnx", { runtime: "ONNX", backend: "wasm", signal });
const outputs: Record<string, tasklib.Tensor> = await session.run({ a: { shape: [1], data: new Float32Array(1) } });
