/** Where the input comes from: a sample, an upload, the webcam or typed text. */

import { InputError } from "../tasklib.mjs";
import { byId, make } from "./dom.js";
import { OPENINGS, PHOTOS } from "./samples.js";

const texts = byId("texts");
let picture = { name: "", url: "" };
/** @type {MediaStream | undefined} */
let camera;
let wantsCamera = false;

/** @type {(name: string, url?: string) => void} */
function pick(name, url = name) {
  picture = { name, url };
  useCamera(false);
  for (const button of byId("samples").children) button.ariaPressed = String(button.value === url);
}

/** @param {boolean} wanted */
function useCamera(wanted) {
  for (const track of camera?.getTracks() ?? []) track.stop();
  [camera, wantsCamera] = [undefined, wanted];
  byId("camera").ariaPressed = String(wanted);
}

/** @param {File} file */
export const takePicture = (file) => pick(file.name, URL.createObjectURL(file));

/** @param {string} task */
export function showInputsOf(task) {
  const { text, question, labels } = OPENINGS[task];
  [byId("pictures").hidden, texts.hidden] = [Boolean(text), !text];
  [byId("question").hidden, byId("labels").hidden] = [!question, !labels];
  for (const [name, value] of Object.entries({ text, question, labels })) texts.elements[name].value = value ?? "";
  if (text) useCamera(false);
}

/** @param {() => void} onChange */
export function watchInputs(onChange) {
  /** @type {(change: () => void) => () => boolean} */
  const then = (change) => () => {
    change();
    onChange();
    return false;
  };
  for (const [name, alt] of Object.entries(PHOTOS)) {
    const value = `samples/${name}`;
    const button = make("button", { type: "button", value }, make("img", { src: value, alt }));
    button.onclick = then(() => pick(value));
    byId("samples").append(button);
  }
  pick(byId("samples").firstChild.value);
  byId("upload").onchange = then(() => byId("upload").files[0] && takePicture(byId("upload").files[0]));
  byId("camera").onclick = then(() => useCamera(!wantsCamera));
  texts.onsubmit = then(() => {});
}

/** The typed labels, for the one model that has none of its own. */
export function typedLabels(/** @type {boolean} */ wanted) {
  byId("labels").hidden = !wanted;
  /** @type {string[]} */
  const names = texts.elements.labels.value.split(",");
  return wanted ? { labels: names.map((name) => name.trim()).filter(Boolean) } : {};
}

/** The arguments of `predict`, with a picture by its name. */
export function namedInputs() {
  if (texts.hidden) return [picture.name];
  return [...(byId("question").hidden ? [] : [texts.elements.question.value]), texts.elements.text.value];
}

/** @returns {Promise<any[]>} the arguments of `predict` */
export async function inputs() {
  if (!texts.hidden) return namedInputs();
  if (wantsCamera) return [await video()];
  const image = make("img", { src: picture.url });
  await image.decode().catch(() => {
    throw new InputError(`${picture.name} is not a picture that this browser can show. Use JPEG or PNG.`);
  });
  return [image];
}

async function video() {
  try {
    camera ??= await navigator.mediaDevices.getUserMedia({ video: true });
  } catch (error) {
    useCamera(false);
    throw new InputError(
      `The webcam cannot be used (${/** @type {Error} */ (error).message}). Allow it, or upload a photo.`,
    );
  }
  if (!wantsCamera) useCamera(false); // It was turned off again while the browser asked.
  const element = make("video", { srcObject: camera, muted: true, playsInline: true });
  await element.play();
  return element;
}
