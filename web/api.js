/** The public object: the index, generated from the Python registry, and the functions beside it. */

import manifest from "#manifest" with { type: "json" };
import * as errors from "../tasklib/host/errors.js";
import { Connection } from "./connection.js";
import { checkOptions, Model } from "./model.js";
import { absolute, spelling } from "./names.js";
import { Session } from "./session.js";

const { version, entries, Task, Runtime, packages, jsdelivr } = manifest.api;
const FILE_OPTIONS = ["model", "labels", "vocab"];

/** @param {string} here the URL of a file in dist/ */
export function createApi(here) {
  /** @type {{context: "worker" | "page", cdn?: string}} */
  const settings = { context: "worker" };
  /** @type {Map<string, Connection>} */
  const connections = new Map();

  function connect() {
    let connection = connections.get(settings.context);
    if (!connection || connection.failure) {
      connection = new Connection(new URL("python.mjs", here).href, settings.context);
      connections.set(settings.context, connection);
    }
    return connection;
  }

  /**
   * @param {{entry?: string, task?: string}} target with neither, a session
   * @param {Record<string, any>} given
   */
  async function load({ entry, task }, { signal, onProgress, ...options }) {
    if (onProgress && typeof onProgress !== "function") throw new errors.InputError("`onProgress` must be a function.");
    for (const name of FILE_OPTIONS) {
      const value = options[name];
      if (value instanceof Blob) options[name] = await value.arrayBuffer();
      else if (value instanceof URL) options[name] = value.href;
      else if (typeof value === "string" && !(task && name === "model" && isBuiltIn(value)))
        options[name] = absolute(value);
    }
    const connection = connect();
    const request = { entry, task, options, cdn: settings.cdn, wantsProgress: Boolean(onProgress) };
    const loaded = await connection.call(entry || task ? "load" : "open", request, { signal, onProgress });
    return entry || task ? new Model(connection, loaded) : new Session(connection, loaded);
  }

  const loaders = entries.map((row) => ({
    ...row,
    metadata: {
      name: row.name,
      description: row.description,
      runtime: row.runtime,
      version,
      supportedTasks: [row.task],
    },
    load: async (/** @type {unknown} */ options) => load({ entry: row.name }, checkOptions(options)),
  }));

  /** @type {Record<string, Record<string, Record<string, unknown>>>} */
  const index = {};
  for (const loader of loaders) {
    const [task, model, runtime] = loader.name.split(".");
    index[task] ??= {};
    index[task][model] = { ...index[task][model], [runtime]: loader };
  }

  return {
    ...index,
    ...errors,
    version,
    Task,
    Runtime,

    /** @type {(task: string, model?: unknown, options?: unknown) => Promise<unknown>} */
    async load(task, model, options) {
      const given = model?.constructor === Object ? checkOptions(model) : { model, ...checkOptions(options) };
      return load({ task: member(Task, "task", task) }, given);
    },

    /** @type {(model: unknown, options?: unknown) => Promise<unknown>} */
    openSession: async (model, options) => load({}, { ...checkOptions(options), model }),

    getAllModelLoaders: () => [...loaders],

    /** @param {string[]} runtimes */
    getModelLoadersByRuntime: (runtimes) => loaders.filter((loader) => runtimes.includes(loader.runtime)),

    /** @param {{task?: string, runtime?: string}} [filter] */
    listModels({ task, runtime } = {}) {
      return loaders
        .filter((loader) => !task || loader.task === member(Task, "task", task))
        .filter((loader) => !runtime || loader.runtime === member(Runtime, "runtime", runtime));
    },

    /** @type {(runtime: string, backend?: string, version?: string) => string[][]} */
    dependencyPackages(runtime, backend, release) {
      /** @type {Record<string, string[][]>} */
      const backends = /** @type {any} */ (packages)[member(Runtime, "runtime", runtime)] ?? { "": [] };
      const groups = backends[backend ?? ""];
      if (!groups) throw new errors.BackendError(`${runtime} has no backend "${backend}".`);
      const url = (/** @type {string} */ file) => {
        const wanted = release ? file.replace(/@\d[^/]*/, `@${release}`) : file;
        return (settings.cdn ?? (wanted === file ? new URL("npm/", here) : jsdelivr)) + wanted;
      };
      return groups.map((group) => group.map(url));
    },

    /** @param {unknown} options */
    configure(options) {
      const { context = settings.context, cdn = settings.cdn, ...unknown } = Object(options);
      for (const name in unknown) {
        throw new errors.InputError(`\`${name}\` is not an option of configure. It takes \`context\` and \`cdn\`.`);
      }
      if (context !== "worker" && context !== "page") {
        throw new errors.InputError(`\`context\` must be "worker" or "page", not ${JSON.stringify(context)}.`);
      }
      settings.context = context;
      settings.cdn = cdn ? absolute(cdn).replace(/\/?$/, "/") : undefined;
    },
  };
}

/** @param {string} name such as "BlazeFace", "BlazeFace.TFLite" or an entry's whole name */
function isBuiltIn(name) {
  const parts = `.${name.toLowerCase()}.`;
  return entries.some((entry) => `.${entry.name.toLowerCase()}.`.includes(parts));
}

/**
 * @param {Record<string, string>} enumeration
 * @param {string} kind
 * @param {unknown} name
 */
function member(enumeration, kind, name) {
  const values = Object.values(enumeration);
  const found = values.find((value) => spelling(value) === spelling(name));
  if (!found) throw new errors.InputError(`"${name}" is not a ${kind}. Choose one of ${values.join(", ")}.`);
  return found;
}
