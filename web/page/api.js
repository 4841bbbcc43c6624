/** The public object: the index, generated from the Python registry, and the functions beside it. */

import manifest from "#manifest/api" with { type: "json" };
import { clearCache, listCache } from "../../tasklib/host/browser/cache.js";
import { BackendError, errors, InputError } from "../../tasklib/host/browser/errors.js";
import { checkBrowser } from "../../tasklib/host/browser/features.js";
import { classOf } from "../../tasklib/host/browser/pictures.js";
import { absolute, spelling } from "../names.js";
import { abortable } from "./abortable.js";
import { asPlainData, Connection } from "./connection.js";
import { draw } from "./draw.js";
import { Handle } from "./handle.js";
import { Index } from "./index.js";
import { Model } from "./model.js";
import { checkOptions } from "./options.js";
import { runScript } from "./scripts.js";
import { Session } from "./session.js";
import { revive } from "./wire.js";

const { version, Runtime, packages, drawings, jsdelivr, base, build, ourTaskNames } = manifest;
const entries = Object.entries(manifest.entries).flatMap(([index, models]) => {
  const task = index.replace(/\B[A-Z][a-z]/g, "_$&").toUpperCase();
  return Object.entries(models).flatMap(([model, runtimes]) =>
    Object.entries(/** @type {Record<string, string>} */ (runtimes)).map(([runtime, description]) => {
      const backends = Object.keys(Object(packages)[runtime] ?? {}).filter(Boolean);
      return { name: `${index}.${model}.${runtime}`, description, runtime, task, backends };
    }),
  );
});
const Task = Object.fromEntries(entries.map(({ task }) => [task, task]));
const FILE_OPTIONS = ["model", "labels", "vocab"];

/** @param {() => import("./connection.js").Home} home */
export function createApi(home) {
  /** @type {{context: "worker" | "page", cdn?: string, cacheLimit?: number | null}} */
  const settings = { context: "worker" };
  /** @type {Map<string, Connection>} */
  const connections = new Map();

  function connect(context = settings.context) {
    let connection = connections.get(context);
    if (!connection || connection.failure) {
      connection = new Connection({ ...home(), build }, context);
      connections.set(context, connection);
    }
    return connection;
  }

  /**
   * @param {{entry?: string, task?: string, name?: string}} target With no entry or task, it is a session. Python
   *   tells whether `name` is that of a built-in model, or else an address.
   * @param {Record<string, any>} given
   */
  async function load({ entry, task, name }, { signal, onProgress, ...given }) {
    checkBrowser();
    const url = name && absolute(name);
    const kind = entry || task ? "load" : "open";
    const { context, cdn, cacheLimit } = settings;
    const described = { entry, task, name, url, cdn, cacheLimit, ...(await abortable(withFilesRead(given), signal)) };
    /** @type {Record<string, Uint8Array> | undefined} What the first load read, from which any later one is made. */
    let files;

    /** @param {import("./connection.js").Extras} [extras] */
    async function open(extras) {
      const connection = connect(context);
      const { files: read, ...loaded } = await connection.call(kind, { ...described, files }, extras);
      files ??= read;
      return { connection, ...loaded };
    }
    const loaded = await open({ signal, onProgress });
    const handle = new Handle(loaded, open);
    if (!entry && !task) return new Session(handle, loaded);
    if (!loaded.sound) return new Model(handle, loaded);
    try {
      const { Hearing } = await runScript(home(), "sound.mjs");
      return new Model(handle, loaded, new Hearing(loaded.sound, revive));
    } catch (error) {
      handle.close();
      throw error;
    }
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
    Index,
    draw: draw.bind(null, drawings),
    listCache,
    clearCache,

    /** @type {(result: {pointNames?: string[]}, object: {points?: number[][]}, name: string) => number[]} */
    point({ pointNames = [] }, { points }, name) {
      const found = points?.[pointNames.indexOf(name)];
      if (!found) throw new InputError(`No point is called "${name}". See \`pointNames\`.`);
      return found;
    },

    /** @param {unknown} [options] */
    async preload(options) {
      checkBrowser();
      const { signal, onProgress, task, runtime, backend, ...unknown } = checkOptions(options);
      refuse(unknown, "preload");
      const wanted = { runtime: runtime && member(Runtime, "runtime", runtime), backend };
      const request = {
        task: task && member(Task, "task", task),
        options: wanted,
        fileNames: {},
        cdn: settings.cdn,
        isBare: true,
      };
      await connect().call("preload", request, { signal, onProgress });
    },

    /** @type {(task: string, model?: unknown, options?: unknown) => Promise<unknown>} */
    async load(task, model, options) {
      const given = checkOptions(classOf(model) === "Object" ? model : options);
      if (classOf(model) === "Object" || model == null) [model, given.model] = [given.model, undefined];
      const name = typeof model === "string" ? model : undefined;
      return load({ task: member(Task, "task", task), name }, name ? given : { ...given, model: given.model ?? model });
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
      if (!groups) throw new BackendError(`${runtime} has no backend "${backend}".`);
      const url = (/** @type {string} */ file) => {
        const wanted = release ? file.replace(/@\d[^/]*/, `@${release}`) : file;
        return (settings.cdn ?? (wanted === file ? new URL(base, home().here) : jsdelivr)) + wanted;
      };
      return groups.map((group) => group.map(url));
    },

    /** @param {unknown} options */
    configure(options) {
      const {
        context = settings.context,
        cdn = settings.cdn,
        cacheLimit = settings.cacheLimit,
        ...unknown
      } = Object(options);
      refuse(unknown, "configure. It takes `context`, `cdn` and `cacheLimit`");
      if (context !== "worker" && context !== "page") {
        throw new InputError(`\`context\` must be "worker" or "page", not ${JSON.stringify(context)}.`);
      }
      if (cacheLimit !== undefined && cacheLimit !== null && !(Number.isFinite(cacheLimit) && cacheLimit >= 0)) {
        throw new InputError("`cacheLimit` must be a number of bytes, or null for no limit.");
      }
      settings.cacheLimit = cacheLimit;
      settings.context = context;
      settings.cdn = cdn ? absolute(cdn).replace(/\/?$/, "/") : undefined;
    },
  };
}

/**
 * A copy of the options that holds good for a later load too, whatever the caller does with them meanwhile.
 * @param {Record<string, any>} given
 */
async function withFilesRead(given) {
  const options = { ...given };
  /** @type {Record<string, string>} */
  const fileNames = {};
  for (const name of FILE_OPTIONS) {
    if (typeof given[name] === "string" || given[name] instanceof URL) options[name] = absolute(given[name]);
  }
  const copy = asPlainData(() => structuredClone(options));
  for (const name of FILE_OPTIONS.filter((name) => copy[name] instanceof Blob)) {
    if (copy[name].name) fileNames[name] = copy[name].name;
    copy[name] = await copy[name].arrayBuffer();
  }
  return { options: copy, fileNames };
}

/**
 * @param {Record<string, string>} enumeration
 * @param {string} kind
 * @param {unknown} name
 */
function member(enumeration, kind, name) {
  const values = Object.values(enumeration);
  const found = values.find((value) => spelling(value) === spelling(name));
  if (found) return found;
  const [, ours] = Object.entries(ourTaskNames).find(([theirs]) => spelling(theirs) === spelling(name)) ?? [];
  const advice = ours && kind === "task" ? `Did you mean "${ours}"?` : `Choose one of ${values.join(", ")}.`;
  throw new InputError(`"${name}" is not a ${kind}. ${advice}`);
}

/** @type {(unknown: object, call: string) => void} */
function refuse(unknown, call) {
  const [stranger] = Object.keys(unknown);
  if (stranger) throw new InputError(`\`${stranger}\` is not an option of ${call}.`);
}
