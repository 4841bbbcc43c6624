/** Running what the state says. A run is abandoned as soon as the state says something else. */

import { currentChoice } from "./choice.js";
import { checkEnlarging, checkModel } from "./consent.js";
import { close, endedError, streamOf, watchFrames } from "./devices.js";
import { byId } from "./dom.js";
import { keyOf } from "./keys.js";
import { closeUnless, isLoading, modelFor } from "./loading.js";
import { AGAIN, Obstacle, optionsIn, reworded } from "./obstacles.js";
import { clear, showObstacle, showResult, showWork } from "./panel.js";
import { imageOf } from "./pictures.js";
import { results } from "./predicting.js";
import { reveal } from "./settings.js";
import { state } from "./state.js";
import { view } from "./views.js";

/** @import {Choice} from "./choice.js" */

const TYPING_MILLISECONDS = 350;
const NO_FRAMES = "The webcam sends no picture. Check that it is not covered, or in use by another program.";

let running = { key: "", scene: "", controller: new AbortController() };

export function watchRunning() {
  byId("stop").onclick = () => {
    running.controller.abort();
    // The size of a model that has not loaded is unknown, so its code must not fetch it alone.
    const about = isLoading() ? String(currentChoice().source) : "";
    halt(new Obstacle("Stopped.", { offers: [["Run again", AGAIN[1]]], status: "Stopped", about }));
  };
}

/** @param {Choice} choice */
function keyOfRun({ source, loadOptions, predictOptions, drawOptions, texts, media, examples, ...rest }) {
  const input = [texts, media?.recording ?? media?.url, examples, rest.usesCamera, rest.awaitsMicrophone];
  return keyOf([state.demo, state.attempt, source, rest.stranger, loadOptions, predictOptions, drawOptions, input]);
}

/** @type {(choice: Choice, isTyping: boolean) => Promise<void>} */
export async function run(choice, isTyping) {
  if (!choice.usesCamera) close("video");
  if (!state.isLive) close("audio");
  const [key, scene] = [keyOfRun(choice), keyOf([state.demo, choice.usesCamera, choice.awaitsMicrophone])];
  if (key === running.key) return;
  running.controller.abort();
  // While the camera is on, no other picture may pass for one of its frames.
  if (scene !== running.scene) clear();
  running = { key, scene, controller: new AbortController() };
  const { signal } = running.controller;
  closeUnless(choice);
  try {
    if (choice.lack) throw new Obstacle(choice.lack, { status: "Waiting for you" });
    checkModel(choice);
    showWork(choice.awaitsMicrophone ? "Waiting for the browser's permission…" : "Working…");
    if (choice.awaitsMicrophone) return;
    if (isTyping) await new Promise((resolve) => setTimeout(resolve, TYPING_MILLISECONDS));
    signal.throwIfAborted();
    await predictAndShow(choice, signal);
  } catch (error) {
    if (signal.aborted) return;
    const { message } = /** @type {Error} */ (error);
    const wanted = optionsIn(message);
    reveal(wanted);
    halt(error instanceof Obstacle ? error : new Obstacle(reworded(message), { offers: wanted.length ? [] : [AGAIN] }));
  }
}

/** The microphone goes on, since what it records can be heard later. @param {Obstacle} obstacle */
function halt(obstacle) {
  close("video");
  if (isLoading()) closeUnless();
  showObstacle(obstacle);
}

/** @type {(choice: Choice, signal: AbortSignal) => Promise<void>} */
async function predictAndShow(choice, signal) {
  const { demo, media, usesCamera } = choice;
  if (usesCamera) showWork("Waiting for the browser's permission…");
  const camera = usesCamera ? await streamOf("video") : undefined;
  const picture = media && demo.group === "Pictures" && !usesCamera ? await imageOf(media) : undefined;
  signal.throwIfAborted();
  if (picture && demo.task === "SUPER_RESOLUTION") checkEnlarging(choice, picture);
  const loaded = await modelFor(choice);
  signal.throwIfAborted();
  if (media?.recording?.isOn) showResult("Listening…", []);
  else showWork("Working…");

  const onSilence = () =>
    signal.aborted || showObstacle(new Obstacle(NO_FRAMES, { status: "Waiting" }), { isBusy: true });
  const stopWatching = camera && watchFrames(camera, onSilence);
  try {
    let start = performance.now();
    for await (const frame of results(loaded, choice, camera ?? picture, signal)) {
      signal.throwIfAborted();
      const took = frame.state ?? `predicted in ${Math.round(performance.now() - start)} ms`;
      const status = `Loaded in ${loaded.seconds.toFixed(1)} s · ${took} · on ${loaded.model.backend}`;
      showResult(status, view(frame.result, frame.picture, choice));
      start = performance.now();
    }
  } finally {
    stopWatching?.();
  }
  if (camera) throw endedError("video");
}
