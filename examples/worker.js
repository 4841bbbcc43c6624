import { configure, ObjectDetection } from "../dist/tasklib.mjs";

configure({ context: "page" }); // Python runs right here, and not in a second worker.
const loading = ObjectDetection.BlazeFace.TFLite.load();

addEventListener("message", async ({ data: url }) => postMessage(await (await loading).predict(url)));
