/** The card that shows a run: its status, its result, or what stands in its way. It never scrolls the page. */

import { button, byId, download, make, steadily } from "./dom.js";
import { fileOf } from "./pictures.js";
import { notify } from "./state.js";

/** @import {Obstacle, Offer} from "./obstacles.js" */

const [stage, status, progress, problem] = ["stage", "status", "progress", "problem"].map(byId);
const [save, stop] = ["save", "stop"].map(byId);

/** @type {Obstacle | undefined} */
let shownObstacle;
/** @type {(question: Obstacle) => void} */
let onQuestion = () => {};

export const openQuestion = () => (shownObstacle?.about ? shownObstacle : undefined);

/** @param {typeof onQuestion} listener */
export function watchQuestions(listener) {
  onQuestion = listener;
}

/** @type {(text: string, share?: number) => void} */
export function showWork(text, share) {
  if (share === undefined) progress.removeAttribute("value");
  else progress.value = share;
  steadily(() => showStatus(text, true));
}

export function clear() {
  steadily(() => stage.replaceChildren());
}

/** @type {(text: string, views: Node[]) => void} */
export function showResult(text, views) {
  steadily(() => {
    // A view that is being dragged must stay in the page.
    if (views.length !== 1 || views[0] !== stage.firstChild) stage.replaceChildren(...views);
    showStatus(text, false);
  });
}

/** @param {Offer[]} offers */
export const offered = (offers) =>
  make("p", { className: "offers" }, ...offers.map(([label, onclick]) => button(label, onclick)));

/** @type {(obstacle: Obstacle, how?: {isBusy?: boolean}) => void} */
export function showObstacle(obstacle, { isBusy = false } = {}) {
  const { message, detail, offers, about } = obstacle;
  steadily(() => {
    const hint = detail ? make("details", { className: "hint" }, make("summary", {}, "Details"), detail) : "";
    problem.replaceChildren(make("p", {}, message), offers.length ? offered(offers) : "", hint);
    problem.className = obstacle.status === "No result" ? "failure" : "";
    stage.replaceChildren();
    showStatus(obstacle.status, isBusy, obstacle);
  });
  if (about) onQuestion(obstacle);
}

export const shownCanvas = () => [...stage.querySelectorAll("canvas")].at(-1);

/** @type {(text: string, isBusy: boolean, obstacle?: Obstacle) => void} */
function showStatus(text, isBusy, obstacle) {
  shownObstacle = obstacle;
  status.value = text;
  problem.hidden = !obstacle;
  progress.hidden = stop.hidden = !isBusy;
  stage.ariaBusy = String(isBusy);
  save.hidden = isBusy || !shownCanvas();
}

save.onclick = () =>
  fileOf(shownCanvas(), "tasklib.png").then(
    (file) => download(file, file.name),
    (error) => notify(error.message),
  );
