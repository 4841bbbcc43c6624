import { load } from "tasklib/tflite";

load("object-detection", "BlazeFace")
  .then((model) => model.predict("astronaut.png"))
  .catch(String)
  .then((outcome) => globalThis.chrome.runtime.sendMessage(outcome));
