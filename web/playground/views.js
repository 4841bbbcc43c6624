/** Makes the elements that show each kind of result. */

import { draw } from "../tasklib.mjs";
import { make } from "./dom.js";

/** @typedef {[name: string, share: number, color?: string]} Score */

const MOST_ROWS = 12;
const LEAST_SCORE_SHOWN = 0.001;

/** @param {number} share */
const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** @param {number} seconds */
const clock = (seconds) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, "0")}`;

/** @type {(scores: Score[], format?: (share: number) => string) => HTMLElement} */
function bars(scores, format = percent) {
  if (!scores.length) return make("p", {}, "Nothing was found.");
  const items = scores.slice(0, MOST_ROWS).map(([name, share, color]) => {
    const swatch = color ? make("i", { className: "swatch" }) : "";
    const item = make("li", {}, make("span", {}, swatch, name), make("span", {}, format(share)));
    item.style.setProperty("--share", percent(Math.max(share, 0)));
    if (color) item.style.setProperty("--color", color);
    return item;
  });
  const rest = scores.length > MOST_ROWS ? make("p", { className: "hint" }, `${scores.length - MOST_ROWS} more`) : "";
  return make("div", {}, make("ul", { className: "scores" }, ...items), rest);
}

/** @type {(found: any[]) => Score[]} */
const scoresOf = (found) => found.map((item) => [item.className ?? item.text, item.score]);

/** @param {any[]} found */
const likely = (found) => found.filter((item, rank) => rank === 0 || item.score >= LEAST_SCORE_SHOWN);

/** @type {(label: string, result: any, picture?: any, options?: object) => HTMLCanvasElement} */
function canvas(label, result, picture, options) {
  const element = make("canvas", { role: "img", ariaLabel: label });
  draw(element, result ?? { objects: [] }, picture, options);
  return element;
}

/** @type {(...drawing: Parameters<typeof canvas>) => HTMLElement} */
const figure = (...drawing) => make("figure", {}, canvas(...drawing));

/** @type {(result: any) => Score[]} */
function legend({ mask, labels, legend: colors }) {
  const counts = new Uint32Array(labels.length);
  for (const index of mask) counts[index]++;
  const present = [...counts.keys()].filter((index) => counts[index] > 0);
  present.sort((first, second) => counts[second] - counts[first]);
  return present.map((index) => {
    const channels = Object.values(colors[labels[index]]).join(",");
    return [labels[index], counts[index] / mask.length, `rgb(${channels})`];
  });
}

// One element serves every frame, so that its divider can be dragged on a webcam too.
const [layers, caption] = [make("span"), make("figcaption")];
const divider = make("input", { type: "range", step: "any", ariaLabel: "Where before ends and after begins" });
const comparison = make("figure", { className: "compare" }, make("div", {}, layers, divider), caption);
divider.oninput = () => comparison.style.setProperty("--split", `${divider.value}%`);
divider.oninput();

/** @type {(result: any, picture: any) => HTMLElement} */
function compared(result, picture) {
  layers.replaceChildren(canvas("Before", null, picture), canvas("After", result));
  caption.textContent = `Drag the line. Left: the input, stretched. Right: enlarged to ${result.width}×${result.height}.`;
  return comparison;
}

/** @type {(text: string, spans: any[]) => HTMLElement} The spans are in order, and do not overlap. */
function marked(text, spans) {
  const paragraph = make("p", { className: "passage" });
  let reached = 0;
  for (const { startIndex, endIndex, className } of spans) {
    const mark = make("mark", {}, text.slice(startIndex, endIndex));
    if (className) mark.dataset.kind = className;
    paragraph.append(text.slice(reached, startIndex), mark);
    reached = endIndex;
  }
  paragraph.append(text.slice(reached));
  return paragraph;
}

/** @type {(sentiments: Record<string, any>) => Score[]} */
function verdicts(sentiments) {
  const words = { true: "yes", false: "no", null: "unsure" };
  return Object.entries(sentiments).map(([name, { result, probabilities }]) => [
    `${name}: ${words[/** @type {"null"} */ (String(result))]}`,
    probabilities?.[1] ?? 0,
  ]);
}

/** @param {{start: number, text: string}[]} segments */
function timeline(segments) {
  const lines = segments.map(({ start, text }) => make("li", {}, make("time", {}, clock(start)), text));
  return lines.length ? make("ol", { className: "timeline" }, ...lines) : make("p", {}, "Nothing was said.");
}

/** @param {any[]} segments Neighbours with the same best class are shown as one. */
function changes(segments) {
  const best = segments.map(({ start, classes }) => ({ start, text: classes[0]?.className ?? "Nothing" }));
  return best.filter(({ text }, place) => text !== best[place - 1]?.text);
}

/** @type {(result: any, picture: any, choice: import("./choice.js").Choice) => HTMLElement[]} */
export function view(result, picture, { demo: { background }, texts }) {
  if (background) return [figure("The person, with another background", result, picture, { background })];
  if (result.data) return [compared(result, picture)];
  if (result.legend) return [figure("The picture under its mask", result, picture), bars(legend(result))];
  if (result.objects) return [figure("The picture", result, picture), bars(scoresOf(result.objects))];
  if (result.sentimentLabels) return [bars(verdicts(result.sentimentLabels))];
  if (result.answers) return [marked(texts.text, result.answers.slice(0, 1)), bars(scoresOf(likely(result.answers)))];
  if (result.entities) return [result.entities.length ? marked(texts.text, result.entities) : bars([])];
  if (result.matches) {
    const matches = result.matches.map((/** @type {any} */ match) => [match.name, match.score]);
    return [bars(matches, (cosine) => `cosine ${cosine.toFixed(2)}`)];
  }
  if (result.untaught)
    return [figure("The picture", null, picture), make("p", {}, "Add examples of two classes or more.")];
  if ("text" in result) return [timeline(result.segments)];
  const scores = bars(scoresOf(likely(result.classes)));
  if (result.segments) return [scores, timeline(changes(result.segments))];
  return picture ? [figure("The picture", null, picture), scores] : [scores];
}
