/** The card that shows a run: its status, its result, or what stands in its way. */

import { byId, make } from "./dom.js";

/** @typedef {[label: string, onclick: () => void]} Offer */

const [stage, status, progress, problem, save] = ["stage", "status", "progress", "problem", "save"].map(byId);

/** @type {(text: string, share?: number) => void} */
export function showWork(text, share) {
  status.value = text;
  problem.hidden = true;
  if (share === undefined) progress.removeAttribute("value");
  else progress.value = share;
  setBusy(true);
}

export function clear() {
  stage.replaceChildren();
}

/** @type {(text: string, views: Node[]) => void} */
export function showResult(text, views) {
  status.value = text;
  problem.hidden = true;
  // A view that is being dragged must stay in the page.
  if (views.length !== 1 || views[0] !== stage.firstChild) stage.replaceChildren(...views);
  setBusy(false);
}

/** @type {(lead: string, detail: string, offers: Offer[], how?: {state?: string, isBusy?: boolean}) => void} */
export function showProblem(lead, detail, offers, { state = "No result", isBusy = false } = {}) {
  const buttons = offers.map(([label, onclick]) => make("button", { type: "button", onclick }, label));
  const hint = detail ? make("p", { className: "hint" }, detail) : "";
  problem.replaceChildren(make("p", {}, lead), hint, make("p", { className: "offers" }, ...buttons));
  problem.className = state === "No result" ? "failure" : "";
  problem.hidden = false;
  status.value = state;
  clear();
  setBusy(isBusy);
  problem.scrollIntoView({ block: "nearest" });
}

/** @returns {Promise<Blob | null>} the picture that is shown */
export const shownPicture = () =>
  new Promise((resolve) => (lastCanvas() ? lastCanvas().toBlob(resolve) : resolve(null)));

const lastCanvas = () => [...stage.querySelectorAll("canvas")].at(-1);

/** @param {boolean} isBusy */
function setBusy(isBusy) {
  progress.hidden = !isBusy;
  stage.ariaBusy = String(isBusy);
  save.hidden = isBusy || !lastCanvas();
}

save.onclick = async () => {
  const blob = await shownPicture();
  if (blob) make("a", { href: URL.createObjectURL(blob), download: "tasklib.png" }).click();
};
