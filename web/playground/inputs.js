/** The controls for what a model is run on: samples, uploads, the camera, the microphone and texts. */

import { DEMOS, PHOTOS } from "./demos.js";
import { button, byId, make, show } from "./dom.js";
import { record } from "./recording.js";
import { sampleOf, state, update } from "./state.js";

/**
 * @import {Choice} from "./choice.js"
 * @import {Media} from "./state.js"
 */

const [texts, gallery, player, live] = ["texts", "gallery", "player", "live"].map(byId);
/** @type {Map<Media, {group: string, element: HTMLButtonElement}>} Each is made once, so that it keeps the focus. */
const offered = new Map();

export function watchInputs() {
  for (const [name, title] of Object.entries(PHOTOS)) offer(sampleOf(name), "Pictures", title, name);
  offer(sampleOf("jfk.wav"), "Sound", "Sample", "jfk.wav");
  texts.oninput = (/** @type {any} */ { target }) =>
    update(({ fields }) => (fields[target.name] = target.value), { isTyping: true });
  texts.onsubmit = () => update(() => state.attempt++);
  live.onclick = () => {
    if (!state.isLive && DEMOS[state.demo].group === "Sound") record();
    else update(() => (state.isLive = !state.isLive));
  };
}

/** @type {(media: Media, group: string, title: string, sample?: string) => void} */
function offer(media, group, title, sample) {
  const element = button(title, () =>
    update(({ fields }) => {
      if (sample && group === "Pictures") fields.sample = sample;
      state.chosen[group] = sample ? [] : [media];
      state.isLive = false;
    }),
  );
  if (group === "Pictures") element.replaceChildren(make("img", { src: media.url, alt: title, loading: "lazy" }));
  offered.set(media, { group, element });
  gallery.append(element);
}

/** @param {Choice} choice */
export function showInputs(choice) {
  showMedia(choice);
  texts.hidden = Boolean(choice.media);
  for (const field of texts.querySelectorAll("[name]")) {
    field.parentElement.hidden = !(field.name in choice.texts);
    show(field, choice.texts[field.name] ?? "");
  }
}

/** @param {Choice} choice */
function showMedia({ demo: { group }, media, usesCamera }) {
  const isSound = group === "Sound";
  byId("media").hidden = !media;
  byId("upload").accept = isSound ? "audio/*,video/*" : "image/*";
  live.textContent = isSound ? (state.isLive ? "Stop recording" : "Microphone") : "Webcam";
  live.ariaPressed = String(state.isLive);

  for (const upload of state.uploads) if (!offered.has(upload)) offer(upload, group, upload.name);
  for (const [{ url }, { group: own, element }] of offered) {
    element.hidden = own !== group;
    element.ariaPressed = String(!usesCamera && url === media?.url);
  }
  const url = isSound && !state.isLive ? media?.url : undefined;
  player.hidden = !url;
  if (!url) player.pause();
  else if (player.getAttribute("src") !== url) player.src = url;
}
