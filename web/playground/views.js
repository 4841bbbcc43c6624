/** Makes the elements that show each kind of result. */

import { draw } from "../tasklib.mjs";
import { compared } from "./comparison.js";
import { make } from "./dom.js";

/** @typedef {[name: string, share: number, color?: string]} Score */

const LEAST_SCORE_SHOWN = 0.001;
/** A few stray pixels are found in most pictures, and would leave this one empty. */
const LEAST_SHARE_OF_A_PERSON = 0.005;

/** @param {number} share */
const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** @param {number} seconds */
const clock = (seconds) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, "0")}`;

/** @param {string} text */
const note = (text) => make("p", {}, text);

/** @type {(scores: Score[], format?: (share: number) => string) => HTMLElement} */
function bars(scores, format = percent) {
  if (!scores.length) return note("Nothing was found.");
  const items = scores.map(([name, share, color]) => {
    const swatch = color ? make("i", { className: "swatch" }) : "";
    const item = make("li", {}, make("span", {}, swatch, name), make("span", {}, format(share)));
    item.style.setProperty("--share", percent(Math.max(share, 0)));
    if (color) item.style.setProperty("--color", color);
    return item;
  });
  return make("ul", { className: "scores" }, ...items);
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
function figure(...drawing) {
  const drawn = canvas(...drawing);
  drawn.style.setProperty("--aspect", String(drawn.width / drawn.height));
  return make("figure", {}, drawn);
}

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

/** @type {(sentiments: Record<string, any>) => HTMLElement[]} */
function verdict(sentiments) {
  const all = Object.entries(sentiments);
  if (all.every(([, { probabilities }]) => !probabilities)) return [note("There is no word that this model knows.")];
  /** @type {Score[]} */
  const scores = all.map(([name, { probabilities }]) => [name, probabilities[1]]);
  const found = scores.filter(([name]) => sentiments[name].result);
  const [best] = scores.toSorted(([, first], [, second]) => second - first);
  const isUnsure = all.some(([, { result }]) => result === null);
  const word = found.map(([name]) => name).join(", ") || (isUnsure ? "Unsure" : "None applies");
  const detail = found.length ? `${percent(best[1])} likely` : `The likeliest is ${best[0]}, at ${percent(best[1])}.`;
  const headline = make("p", { className: "verdict" }, make("strong", {}, word), detail);
  // The second of two opposite labels says nothing new.
  return all.length > 2 ? [headline, bars(scores)] : [headline];
}

/** @type {(result: any, picture: any, options: object) => HTMLElement[]} */
function foreground(result, picture, options) {
  const share = result.mask.filter(Boolean).length / result.mask.length;
  if (share >= LEAST_SHARE_OF_A_PERSON)
    return [figure("The person, with another background", result, picture, options)];
  return [figure("The picture", null, picture), note("Nobody was found in this picture, so it is shown as it is.")];
}

/** @param {{start: number, text: string}[]} segments */
function timeline(segments) {
  const lines = segments.map(({ start, text }) => make("li", {}, make("time", {}, clock(start)), text));
  return lines.length ? make("ol", { className: "timeline" }, ...lines) : note("Nothing was said.");
}

/** @param {any[]} segments Neighbours with the same best class are shown as one. */
function changes(segments) {
  const best = segments.map(({ start, classes }) => ({ start, text: classes[0]?.className ?? "Nothing" }));
  return best.filter(({ text }, place) => text !== best[place - 1]?.text);
}

/** @type {(result: any, picture: any, choice: import("./choice.js").Choice) => HTMLElement[]} */
export function view(result, picture, { drawOptions, texts }) {
  if (drawOptions.background) return foreground(result, picture, drawOptions);
  if (result.data) return [compared(canvas("Before", null, picture), canvas("After", result))];
  if (result.legend) return [figure("The picture under its mask", result, picture), bars(legend(result))];
  if (result.objects) return [figure("The picture", result, picture, drawOptions), bars(scoresOf(result.objects))];
  if (result.sentimentLabels) return verdict(result.sentimentLabels);
  if (result.answers) return [marked(texts.text, result.answers.slice(0, 1)), bars(scoresOf(likely(result.answers)))];
  if (result.entities) return [result.entities.length ? marked(texts.text, result.entities) : bars([])];
  if (result.matches) {
    const matches = result.matches.map((/** @type {any} */ match) => [match.name, match.score]);
    return [bars(matches, (cosine) => `cosine ${cosine.toFixed(2)}`)];
  }
  if (result.untaught) return [figure("The picture", null, picture), note("Add examples of two classes or more.")];
  if ("text" in result) return [timeline(result.segments)];
  const scores = bars(scoresOf(result.classes));
  if (result.segments) return [scores, timeline(changes(result.segments))];
  return picture ? [figure("The picture", null, picture), scores] : [scores];
}
