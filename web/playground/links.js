/** Keeps what can be said in words in the URL, after its #, which no server is sent. */

import { DEMOS } from "./demos.js";
import { newModel, setup, state, update } from "./state.js";

const FORMAT_VERSION = 1;
const LONGEST_HASH = 8000;
/** The inputs. Any other name in a link is an option of its model. */
const FIELDS = ["sample", "hide", "question", "classes", "text", "lines"];

/** @type {Map<string, import("./state.js").ModelSetup>} Files fit in no URL, so Back finds their model by its id. */
const visited = new Map();
let linkedDemo = "";

export function watchLink() {
  addEventListener("popstate", readLink);
  readLink();
}

export function writeLink() {
  const { fields, model } = setup();
  const { id, name, address, files, options, isTrusted } = model;
  // Without the files, the options that were set for them would go to the next model.
  const described = { model: name, address, ...(!files.length && options) };
  const given = Object.entries(described).filter(([, value]) => value);
  const query = new URLSearchParams([["task", state.demo], ...Object.entries(fields), ...given]).toString();
  const hash = `#${query.length <= LONGEST_HASH ? query : `task=${state.demo}`}`;
  visited.set(id, model);
  try {
    // The history's own state keeps a text that is too long for a link.
    const entry = { version: FORMAT_VERSION, query, id, isTrusted };
    history[linkedDemo === state.demo ? "replaceState" : "pushState"](entry, "", hash);
    linkedDemo = state.demo;
  } catch {
    // Safari refuses more than a hundred in a few seconds, and the next one catches up.
  }
}

function readLink() {
  const entry = history.state?.version === FORMAT_VERSION ? history.state : { query: location.hash.slice(1) };
  const { task, model, address = "", ...rest } = Object.fromEntries(new URLSearchParams(entry.query));
  const parts = Object.groupBy(Object.entries(rest), ([name]) => (FIELDS.includes(name) ? "fields" : "options"));
  const [fields, options] = [parts.fields, parts.options].map((pairs) => Object.fromEntries(pairs ?? []));
  update(() => {
    state.demo = linkedDemo = Object.hasOwn(DEMOS, task) ? task : Object.keys(DEMOS)[0];
    const isTrusted = entry.isTrusted ?? !address;
    setup().fields = fields;
    setup().model = visited.get(entry.id) ?? newModel(model, { address, options, isTrusted });
  });
}
