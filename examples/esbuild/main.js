import { load } from "tasklib/tflite";

const loading = load("object-detection", "BlazeFace");

document.querySelector("input").addEventListener("change", async ({ target }) => {
  const { objects } = await (await loading).predict(target.files[0]);
  document.querySelector("p").textContent = `Faces: ${objects.length}`;
});
