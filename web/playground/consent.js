/** What the visitor must agree to first: an address from someone's link, a large download, or minutes of work. */

import { CATALOG, isCached } from "./catalog.js";
import { upload } from "./files.js";
import { Obstacle } from "./obstacles.js";
import { fileOf, middleOf } from "./pictures.js";
import { setup, state, update } from "./state.js";

/**
 * @import {Choice} from "./choice.js"
 * @import {Offer} from "./obstacles.js"
 */

const ASK_FIRST_MEGABYTES = 50;
/** The catalog's sizes are rounded, and leave out a tokenizer. */
const LEEWAY = 1.2;
const ASK_FIRST_PIXELS = 1e6;
const MOST_RESULT_PIXELS = 80e6;
const CROP_SIDE = 400;

/** @type {(label: string, change: () => unknown) => Offer} */
const yes = (label, change) => [label, () => update(() => [change(), state.attempt++])];

/** @param {Choice} choice */
const keyOf = ({ demo, source }) => `${demo.task} ${source}`;

/** @type {(choice: Choice, megabytes: number, lead: string) => Obstacle} */
function sizeQuestion(choice, megabytes, lead) {
  const offer = yes(`Download ${megabytes} MB and run`, () => (state.agreed[keyOf(choice)] = megabytes));
  const text = `${lead} a download of about ${megabytes} MB. The browser keeps the model for the next time.`;
  return new Obstacle(text, { offers: [offer], about: String(choice.source) });
}

/** Throws what can be asked before anything is requested. @param {Choice} choice */
export function checkModel(choice) {
  const { stranger, name, entry, entries, loadOptions } = choice;
  if (stranger) {
    const offer = yes("Go on", () => (setup().model.isTrusted = true));
    throw new Obstacle(`This link would send requests to: ${stranger}`, { offers: [offer], about: stranger });
  }
  const megabytes = CATALOG.entries[entry.name]?.megabytes ?? 0;
  const isHere = (loadOptions.runtime ? [entry] : entries).some(isCached);
  if (!isHere && !isAllowed(choice, megabytes)) throw sizeQuestion(choice, megabytes, `${name} is`);
}

/** @type {(choice: Choice, megabytes: number) => boolean} */
const isAllowed = (choice, megabytes) =>
  megabytes < Math.max(ASK_FIRST_MEGABYTES, LEEWAY * (state.agreed[keyOf(choice)] ?? 0));

/**
 * Only its first bytes tell the size of a model on the hub, or of a checkpoint that stands in for an export.
 * @type {(choice: Choice) => (progress: import("../tasklib.mjs").Progress) => Obstacle | undefined}
 */
export function downloadMeter(choice) {
  /** @type {Map<string, number>} */
  const sizes = new Map();
  return ({ file, loaded, total }) => {
    // A file from the cache is reported once, as whole.
    const isModelDownload = /^https?:/.test(file) && !/\/(npm|pyodide)\//.test(file) && loaded !== total;
    if (!isModelDownload) return undefined;
    sizes.set(file, total ?? loaded);
    const megabytes = Math.round([...sizes.values()].reduce((sum, size) => sum + size) / 1e6);
    if (isAllowed(choice, megabytes)) return undefined;
    // Where the server tells no size, each question allows twice what has come.
    if (total === null) return sizeQuestion(choice, 2 * megabytes, "Its server tells no size, so this allows");
    const standsIn = !choice.isOwn && choice.entry.runtime === "ONNX" && file.includes(".safetensors");
    const lead = standsIn
      ? `The hub refuses ${choice.name}'s small export. It can be built from its checkpoint, which is`
      : `${choice.source} is`;
    return sizeQuestion(choice, megabytes, lead);
  };
}

/** @type {(choice: Choice, picture: HTMLImageElement) => void} Throws if enlarging it would take minutes. */
export function checkEnlarging({ media, controls, loadOptions }, picture) {
  const { width, height, src } = picture;
  const scale = loadOptions.scale ?? controls.find(({ name }) => name === "scale")?.usual;
  const pixels = width * height * (scale ?? 1) ** 2;
  if (width * height <= ASK_FIRST_PIXELS || state.agreed[src] >= pixels) return;
  const crop = async () => upload([await fileOf(middleOf(picture, CROP_SIDE), `middle-of-${media?.name}.png`)]);
  /** @type {Offer[]} */
  const offers = [["Enlarge only its middle", crop]];
  const fits = pixels <= MOST_RESULT_PIXELS;
  if (fits) offers.push(yes("Enlarge all of it", () => (state.agreed[src] = pixels)));
  const result = scale ? ` to ${width * scale}×${height * scale}` : "";
  const outlook = fits ? "can take minutes, and much memory" : "is more than a browser can hold";
  const text = `This picture is ${width}×${height} already. Enlarging it${result} ${outlook}.`;
  throw new Obstacle(text, { offers, about: media?.name });
}
