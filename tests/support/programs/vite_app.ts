import { configure, type DetectionResult, load, ObjectDetection } from "tasklib";

addEventListener("error", ({ message }) => (document.body.textContent = JSON.stringify({ message })));
configure({ context: location.search === "?page" ? "page" : "worker" });
const model = await ObjectDetection.BlazeFace.TFLite.load({ maxResults: 1 });
const result: DetectionResult = await model.predict("astronaut.png");
const { width } = await (await load("super-resolution")).predict(new ImageData(8, 8));
document.body.textContent = JSON.stringify({ result, width });
// @ts-expect-error: an option of another task
export const wrong = () => model.predict("a.png", { threshold: 1 });
export const larger = () => load("super-resolution", "Esrgan", { scale: 4, backend: "webgl" });
// @ts-expect-error: no such backend
export const misspelt = () => load("super-resolution", { backend: "gpuu" });
// @ts-expect-error: not in the index
export const absent = () => ObjectDetection.Nonesuch;
