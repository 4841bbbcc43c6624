/** Each kind of result as a picture. */

import { draw } from "../tasklib.mjs";
import { make } from "./dom.js";

/** @typedef {[name: string, share: number, color?: string]} Score */

const SHOWN = 6;
const DETAIL = 160; // Pixels of the input.

/** @param {number} share */
const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** @param {Score[]} scores */
function bars(scores) {
  const items = scores.map(([name, share, color]) => {
    const item = make("li", {}, make("span", {}, name), make("span", {}, percent(share)));
    item.style.setProperty("--share", percent(share));
    if (color) item.style.setProperty("--color", color);
    return item;
  });
  return items.length ? make("ul", { className: "scores" }, ...items) : make("p", {}, "Nothing was found.");
}

/** @type {(label: string, result?: any, picture?: any) => HTMLCanvasElement} */
function canvas(label, result, picture) {
  const element = make("canvas", { role: "img", ariaLabel: label });
  draw(element, result ?? { objects: [] }, picture);
  return element;
}

/** @type {(content: Node, caption?: string) => HTMLElement} */
const figure = (content, caption) => make("figure", {}, content, caption ? make("figcaption", {}, caption) : "");

/** @type {(result: any, picture: any, caption: string) => HTMLElement} */
export function cutOut({ width, height, confidence }, picture, caption) {
  const [element, stencil] = [
    canvas("The person, without the background", null, picture),
    new ImageData(width, height),
  ];
  for (const [pixel, chance] of confidence.person.entries()) stencil.data[4 * pixel + 3] = 255 * chance;
  const context = /** @type {CanvasRenderingContext2D} */ (element.getContext("2d"));
  context.globalCompositeOperation = "destination-in";
  context.drawImage(canvas("", stencil), 0, 0, element.width, element.height);
  return figure(element, caption);
}

/** @type {(result: any) => Score[]} */
function legend({ mask, labels, legend: colors }) {
  const counts = new Uint32Array(labels.length);
  for (const index of mask) counts[index]++;
  const found = [...counts.keys()].filter((index) => counts[index]).sort((a, b) => counts[b] - counts[a]);
  return found.map((at) => [labels[at], counts[at] / mask.length, `rgb(${Object.values(colors[labels[at]])})`]);
}

/** @type {(result: any, picture: any) => HTMLElement} */
function slider(result, picture) {
  const [before, after] = [canvas("Before", null, picture), canvas("After", result)].map((whole) => {
    // All of a photo on a small screen would show no difference.
    const side =
      (Math.min(DETAIL, picture.width || DETAIL, picture.height || DETAIL) * whole.width) /
      (picture.width || picture.videoWidth);
    const part = make("canvas", { width: side, height: side, role: "img", ariaLabel: whole.ariaLabel });
    part.getContext("2d").drawImage(whole, (side - whole.width) / 2, (side - whole.height) / 4);
    return part;
  });
  const layers = make("div", {}, before, after);
  const range = make("input", { type: "range", ariaLabel: "Where before ends and after begins" });
  range.oninput = () => layers.style.setProperty("--split", `${range.value}%`);
  range.oninput();
  const caption = make(
    "figcaption",
    {},
    `A detail. Left: the input, stretched. Right: enlarged to ${result.width}×${result.height}.`,
  );
  return make("figure", { className: "compare" }, layers, range, caption);
}

/** @type {(best: any, context: string) => HTMLElement} */
function passage(best, context) {
  const parts = best
    ? [context.slice(0, best.startIndex), make("mark", {}, best.text), context.slice(best.endIndex)]
    : [];
  return make("p", { className: "passage" }, ...parts);
}

/** @type {(result: any, input: any) => HTMLElement[]} */
export function view(result, input) {
  if (result.data) return [slider(result, input)];
  if (result.mask) return [figure(canvas("The picture under its mask", result, input)), bars(legend(result))];
  if (result.sentimentLabels) {
    /** @type {(verdict: boolean | null) => string} */
    const word = (verdict) => (verdict === null ? "unsure" : verdict ? "yes" : "no");
    const verdicts = Object.entries(result.sentimentLabels);
    return [bars(verdicts.map(([name, it]) => [`${name}: ${word(it.result)}`, it.probabilities[1]]))];
  }
  /** @type {any[]} */
  const found = (result.answers ?? result.objects ?? result.classes)
    .slice(0, SHOWN)
    .filter((/** @type {any} */ item, /** @type {number} */ place) => !place || item.score >= 0.001);
  const scores = bars(found.map((item) => [item.className ?? item.text, item.score]));
  if (result.answers) return [passage(found[0], input), scores];
  if (typeof input === "string") return [scores];
  return [figure(canvas("The picture", result.objects && result, input)), scores];
}
