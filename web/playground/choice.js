/** What the state amounts to: one model, its options and its inputs. The form, the code and the run all read this. */

import { CATALOG, modelsOf, OWN_MODEL } from "./catalog.js";
import { DEMOS, PHOTOS } from "./demos.js";
import { lackOf, sourceOf } from "./model-files.js";
import { controlsOf, namesIn, valuesOf } from "./options.js";
import { sampleOf, setup, state } from "./state.js";

/**
 * @import {Demo} from "./demos.js"
 * @typedef {ReturnType<typeof currentChoice>} Choice
 */

/** The values of `draw`'s option, and their names in the form. */
export const HIDINGS = { blur: "Blur", pixelate: "Pixelate", black: "Cover in black" };

export function currentChoice() {
  const demo = DEMOS[state.demo];
  const { fields, model } = setup();
  const models = modelsOf(demo);
  const [name, entries] = [...models].find(([name]) => name === model.name) ?? [...models][0];
  const isOwn = name === OWN_MODEL;
  const named = entries.find(({ runtime }) => runtime === model.options.runtime);
  const entry = named ?? entries[0];
  const backend = entry.backends.find((it) => it === model.options.backend);
  const controls = controlsOf(demo, CATALOG.entries[entry.name]);
  const set = { ...demo.presets, ...model.options };
  const given = isOwn ? sourceOf(model) : { source: name, options: {} };
  const texts = textsOf(demo, fields, isOwn);
  const media = mediaOf(demo, fields);
  const canHide = demo.task === "OBJECT_DETECTION";

  return {
    demo,
    name,
    isOwn,
    /** The model on each of its runtimes. With none named, the library may take another than `entry`. */
    entries,
    entry,
    controls,
    source: given.source,
    /** @type {Record<string, any>} */
    loadOptions: {
      ...(named && { runtime: named.runtime }),
      ...(backend && { backend }),
      ...given.options,
      ...valuesOf(controls, set, "load"),
    },
    predictOptions: {
      ...(texts.classes?.trim() && { labels: namesIn(texts.classes) }),
      ...(demo.background && name === "Selfie" && { confidence: ["person"] }),
      ...valuesOf(controls, set, "predict"),
    },
    drawOptions: {
      ...(demo.background && { background: demo.background }),
      ...(canHide && Object.hasOwn(HIDINGS, fields.hide) && { hide: fields.hide }),
    },
    canHide,
    texts,
    lines: (texts.lines ?? "").split("\n").filter((line) => line.trim()),
    media,
    examples: demo.index === "teach" ? state.examples : [],
    usesCamera: state.isLive && demo.group === "Pictures",
    awaitsMicrophone: state.isLive && demo.group === "Sound" && !media?.recording?.isOn,
    lack: isOwn ? lackOf(model) : undefined,
    /** An address that came in someone's link. */
    stranger: isOwn && !model.isTrusted ? model.address : "",
  };
}

/**
 * Labels would rename the classes of a visitor's own model, so there they are among its options.
 * @type {(demo: Demo, fields: Record<string, string>, isOwn: boolean) => Record<string, string>}
 */
function textsOf({ texts = {} }, fields, isOwn) {
  const usual = Object.entries(texts).filter(([name]) => !(isOwn && name === "classes"));
  return Object.fromEntries(usual.map(([name, text]) => [name, fields[name] ?? text]));
}

/** @type {(demo: Demo, fields: Record<string, string>) => import("./state.js").Media | undefined} */
function mediaOf({ group, sample }, fields) {
  const name = group === "Pictures" && Object.hasOwn(PHOTOS, fields.sample) ? fields.sample : sample;
  return state.chosen[group]?.[0] ?? (name ? sampleOf(name) : undefined);
}
