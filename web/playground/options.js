/** Which options of the library's table a model gets a control for, and what the text in a control stands for. */

import { CATALOG } from "./catalog.js";

/**
 * @import {Facts, Option} from "./catalog.js"
 * @typedef {Option & {name: string, title: string, call: "load" | "predict", isMain: boolean, usual?: any, isKnown: boolean}} Control
 *   `usual` holds while nothing is set. Unless `isKnown`, the model's own files may say otherwise.
 */

/** @type {Record<string, string>} Those that are always in view. */
const MAIN = {
  scoreThreshold: "Score threshold",
  threshold: "Confidence needed",
  maxResults: "Most results",
  scale: "Scale",
  tiles: "Look in tiles, for small objects",
  refine: "Refine",
  multiLabel: "Several labels may apply",
};

/** @type {Record<string, string>} */
export const TITLES = {
  ...MAIN,
  labels: "Labels",
  mean: "Mean",
  std: "Std",
  size: "Input size",
  resize: "Resize",
  channels: "Channel order",
  activation: "Activation",
  boxFormat: "Box format",
  pooling: "Pooling",
  lowercase: "Lower case",
  hypothesis: "Hypothesis",
  prefix: "Prefix",
  queryPrefix: "Query prefix",
  documentPrefix: "Document prefix",
  modelRate: "Sample rate",
  file: "File in the folder",
  variant: "Variant",
  version: "Version",
  alpha: "Width",
  base: "Base",
  quantizationBytes: "Bytes per weight",
  iouThreshold: "Overlap (IoU)",
  allowlist: "Only these classes",
  denylist: "Not these classes",
  allowNone: "May find nothing",
  language: "Language",
  sha256: "SHA-256",
};

/** @type {(demo: import("./demos.js").Demo, facts?: Facts) => Control[]} A model of the visitor's has no facts. */
export function controlsOf({ task, presets = {} }, facts) {
  const { load, predict } = CATALOG.tasks[task];
  const { variants = {}, defaults = {} } = facts ?? {};
  const ofLoad = [...(facts ? Object.keys(variants) : [...load, "file"]), "sha256"];
  // A built-in model's labels are an input, if it takes any.
  const ofPredict = Object.keys(predict).filter((name) => name !== "labels");
  const names = Object.keys(TITLES).filter((name) => ofLoad.includes(name) || ofPredict.includes(name));
  return names.map((name) => ({
    ...CATALOG.options[name],
    ...(variants[name] && { kind: "choice", choices: variants[name] }),
    name,
    title: TITLES[name],
    call: ofLoad.includes(name) ? "load" : "predict",
    isMain: name in MAIN,
    usual: presets[name] ?? variants[name]?.[0] ?? defaults[name] ?? predict[name] ?? undefined,
    isKnown: name in presets || name in variants || name in defaults,
  }));
}

/** @type {(controls: Control[], texts: Record<string, string>, call: Control["call"]) => Record<string, any>} */
export function valuesOf(controls, texts, call) {
  const set = controls.filter((control) => control.call === call && texts[control.name]?.trim());
  return Object.fromEntries(set.map((control) => [control.name, parsed(control, texts[control.name])]));
}

/** @param {string} text */
export const namesIn = (text) =>
  text
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);

/** What cannot be read stays text, for the library to say what it should be. @type {(control: Control, text: string) => unknown} */
function parsed({ kind, choices }, text) {
  if (kind === "text") return text;
  if (kind === "names") return namesIn(text);
  if (kind === "switch") return text === "true";
  if (choices) return choices.find((choice) => String(choice) === text) ?? text;
  const numbers = namesIn(text.replace(/[x×\s]/g, ",")).map(Number);
  if (!numbers.every(Number.isFinite)) return text;
  return numbers.length === 1 ? numbers[0] : numbers;
}
