// It is only type-checked. Each of the first calls has one mistake.
import { load, ObjectDetection } from "./tasklib.mjs";

load("object-detection", { maxResult: 1 });
load("object-detection", "BlazeFace", { scoreTreshold: 0.5 });
load("super-resolution", { backend: "webgll" });
load("text-embedding", "MiniLM", { numThreads: "two" });
ObjectDetection.BlazeFace.TFLite.load({ maxResult: 1 });
load("object-detektion");

// These have none.
load("object-detection", { onProgress: ({ loaded }) => loaded.toFixed(), backend: "wasm" });
load("object-detection", new Blob()).then((model) => model.predict("a.png"));
load("TEXT_EMBEDDING").then((model) => model.predict("a"));
