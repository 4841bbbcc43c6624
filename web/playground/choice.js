/** What the state amounts to: one entry, its options and its inputs. The form, the code and the run all read this. */

import { listModels } from "../tasklib.mjs";
import { DEMOS, PHOTOS } from "./demos.js";
import { sampleOf, setup, state } from "./state.js";

/** @typedef {ReturnType<typeof currentChoice>} Choice */

export const OWN_MODEL = "CustomModel";
const ASK_FIRST_MEGABYTES = 50;

/** @type {Record<string, number>} In megabytes, by entry. */
export const SIZES = await (await fetch(new URL("sizes.json", import.meta.url))).json();

/** @param {{name: string}} entry */
export const modelOf = ({ name }) => name.split(".")[1];

/** @type {(demo: import("./demos.js").Demo, fields?: Record<string, string>) => import("../tasklib.mjs").Entry} */
export function entryOf({ task, model }, fields = {}) {
  const all = listModels({ task });
  const name = [fields.model, model].find((it) => all.some((entry) => modelOf(entry) === it)) ?? modelOf(all[0]);
  const entries = all.filter((entry) => modelOf(entry) === name);
  return entries.find(({ runtime }) => runtime === fields.runtime) ?? entries[0];
}

export function currentChoice() {
  const demo = DEMOS[state.demo];
  const { fields, files } = setup();
  const entry = entryOf(demo, fields);
  const isOwn = modelOf(entry) === OWN_MODEL;
  const texts = textsOf(demo, fields, isOwn);
  const backend = entry.backends.includes(fields.backend) ? fields.backend : "";
  const typed = parsed(fields.options);
  const address = isOwn && !files.model ? (fields.address ?? "").trim() : "";
  const names = (texts.labels ?? texts.ownLabels ?? "").split(",").map((name) => name.trim());
  const labels = names.some(Boolean) ? { labels: names.filter(Boolean) } : {};

  /** @type {Record<string, any>} */
  const options = { ...(isOwn && { model: address, ...files, ...labels }), ...(backend && { backend }), ...typed };
  const sample = demo.group === "Pictures" && Object.hasOwn(PHOTOS, fields.sample) ? fields.sample : demo.sample;
  return {
    demo,
    entry,
    isOwn,
    backend,
    texts,
    options,
    predictOptions: { ...(!isOwn && labels), ...(demo.background && softEdges(entry)) },
    media: state.uploads[demo.group] ?? (sample ? sampleOf(sample) : undefined),
    lines: (texts.lines ?? "").split("\n").filter((line) => line.trim()),
    isLive: state.isLive,
    examples: state.examples,
    lack: lackOf(options, isOwn, typed),
    question: questionFor(entry, [address, fields.options ?? ""]),
  };
}

/**
 * Labels would rename the classes of a visitor's own model, so for that the field starts empty.
 * @type {(demo: import("./demos.js").Demo, fields: Record<string, string>, isOwn: boolean) => Record<string, string>}
 */
function textsOf({ texts = {} }, fields, isOwn) {
  const { labels, ...others } = texts;
  const usual = labels && isOwn ? { ownLabels: "", ...others } : texts;
  return Object.fromEntries(Object.entries(usual).map(([name, text]) => [name, fields[name] ?? text]));
}

/** @param {import("../tasklib.mjs").Entry} entry */
const softEdges = (entry) => (modelOf(entry) === "Selfie" ? { confidence: ["person"] } : {});

/** @type {(text?: string) => object | undefined} */
function parsed(text) {
  try {
    const value = JSON.parse(text?.trim() || "{}");
    return value?.constructor === Object ? value : undefined;
  } catch {
    return undefined;
  }
}

/** @type {(options: Record<string, unknown>, isOwn: boolean, typed?: object) => string | undefined} */
function lackOf(options, isOwn, typed) {
  if (!typed) return 'The options must be JSON, such as {"maxResults": 3}.';
  return isOwn && !options.model ? "Drop a model's file on this page, or give its address." : undefined;
}

/**
 * What the visitor must agree to first: a large download, or an address that came in someone's link.
 * @type {(entry: import("../tasklib.mjs").Entry, typed: string[]) => {key: string, text: string, yes: string} | undefined}
 */
function questionFor({ name }, typed) {
  const address = typed.find((text) => /[/\\:]/.test(text.replace(/"\s*:/g, "")) && !state.agreed.includes(text));
  if (address) return { key: address, text: `This link would send requests to: ${address}`, yes: "Go on" };
  if (!(SIZES[name] >= ASK_FIRST_MEGABYTES) || state.agreed.includes(name)) return undefined;
  const text = `${modelOf({ name })} is a download of about ${SIZES[name]} MB. The browser keeps it for the next time.`;
  return { key: name, text, yes: `Download ${SIZES[name]} MB and run` };
}
