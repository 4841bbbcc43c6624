/** Beginning what a load will need while Python is still booting. A wrong guess only costs bytes. */

import manifest from "#manifest/prefetch" with { type: "json" };
import { has } from "../../tasklib/host/browser/features.js";
import { urlResolver } from "../../tasklib/host/browser/network.js";
import { downloadWasm } from "../../tasklib/interpreter/compiling.js";
import { begin, download } from "../../tasklib/interpreter/early.js";
import { startOnce } from "../../tasklib/runtimes/browser/starting.js";
import { spelling } from "../names.js";
import { glue } from "./glue.js";

/**
 * @import {Client} from "../../tasklib/interpreter/early.js"
 * @import {Package} from "../../tasklib/runtimes/browser/packages.js"
 * @typedef {{file: string, sha256?: string, optional?: boolean, option?: string}} File
 *   `option` is the load option that the file stands for, if it is not a part of the model
 * @typedef {{task: string, runtime: string, names: string[], variants: {choice: object, files: File[]}[]}} Row
 * @typedef {{backend: string, automatic: boolean, needs: string[], serves: string[], files: string[]}} Build
 * @typedef {{entry?: string, task?: string, name?: string, url?: string, cdn?: string, isBare?: boolean, files?: object, options: Record<string, any>}} Request
 * @typedef {(file: string, rules?: {sha256?: string, optional?: boolean}) => Promise<{url: string, bytes: Uint8Array<ArrayBuffer>}>} Fetch
 */

/** @type {{rows: Row[], builds: Record<string, Build[]>, suffixes: Record<string, string>, packs: Record<string, string[]>, usualThreads: number}} */
const { rows, builds, suffixes, packs, usualThreads } = manifest;

/**
 * The packs with the modules that a request's task needs.
 * @param {Request} request
 */
export function packsFor({ entry, task }) {
  const name = task ?? entry?.split(".")[0];
  return Object.entries(packs).find(([known]) => spelling(known) === spelling(name))?.[1] ?? [];
}

/**
 * Download the model, and start its runtime. Whatever fails here is left for Python to meet and explain.
 * @param {Request} request
 * @param {string} bundled where dist/ keeps its packages
 * @param {Client} client
 */
export function prefetch(request, bundled, client) {
  const locate = (/** @type {string} */ file) => (/^[\w-]+:/.test(file) ? file : (request.cdn ?? bundled) + file);
  /** @type {Fetch} */
  async function fetchFile(file, rules) {
    const url = locate(file);
    return { url, bytes: (await begin(url, client, rules)).bytes };
  }

  const { options } = request;
  const row = rowFor(request);
  const model = options.model ?? (row ? undefined : request.url);
  const url = typeof model === "string" && /^https?:/.test(model) ? model : undefined;
  const suffix = Object.keys(suffixes).find((suffix) => url?.split("?")[0].endsWith(suffix));
  const runtime = row?.runtime ?? options.runtime ?? suffixes[suffix ?? ""];
  if (!Object.hasOwn(builds, runtime)) return;

  // Which requests may carry the headers is Python's to say.
  const files = request.files || options.headers ? [] : filesFor(request, row, url);
  Promise.allSettled([
    ...files.map((file) => fetchWithShards(file, fetchFile)),
    startRuntime(runtime, row?.task ?? request.task, options, locate, client),
  ]);
}

/** @param {Request} request */
function rowFor({ entry, task, name, isBare, options }) {
  if (isBare) return undefined;
  if (entry) return rows.find((row) => row.names.includes(entry));
  // In lower case, a name such as MobileNet.TFLite is a file's.
  const isNamed = (/** @type {string} */ known) =>
    name?.includes(".") ? known === name : known.toLowerCase() === name?.toLowerCase();
  return rows.find(
    (row) =>
      spelling(row.task) === spelling(task) &&
      spelling(row.runtime) === spelling(options.runtime ?? row.runtime) &&
      (name ? row.names.some(isNamed) : !options.model && row.variants.length),
  );
}

/** @type {(request: Request, row: Row | undefined, url: string | undefined) => File[]} */
function filesFor({ options }, row, url) {
  const sha256 = options.sha256?.toLowerCase?.();
  if (options.file) return [];
  if (url) return url.split("?")[0].endsWith("/") ? [] : [{ file: url, sha256 }];
  if (options.model) return [];
  const variant = row?.variants.find(({ choice }) =>
    Object.entries(choice).every(([name, value]) => (options[name] ?? value) === value),
  );
  if (!variant) return [];
  const [network, ...others] = variant.files;
  return [{ ...network, sha256: sha256 ?? network.sha256 }, ...others.filter(({ option = "" }) => !options[option])];
}

/**
 * Only a TFJS model's own model.json says which files it has.
 * @type {(file: File, fetchFile: Fetch) => Promise<unknown>}
 */
async function fetchWithShards({ file, sha256, optional }, fetchFile) {
  const { url, bytes } = await fetchFile(file, { sha256, optional });
  const { pathname, search } = new URL(url);
  if (!pathname.endsWith("/model.json")) return;
  /** @type {{paths: string[]}[]} */
  const groups = JSON.parse(new TextDecoder().decode(bytes)).weightsManifest;
  // Python judges any name that could lead out of the folder.
  const shards = groups.flatMap(({ paths }) => paths).filter((name) => /^\w[\w.-]*$/.test(name));
  return Promise.all(shards.map((name) => fetchFile(new URL(name + search, url).href)));
}

/** @type {(runtime: string, task: string | undefined, options: Request["options"], locate: (file: string) => string, client: Client) => Promise<unknown>} */
async function startRuntime(runtime, task, { backend, version, numThreads = usualThreads }, locate, client) {
  const build = await chooseBuild(builds[runtime], backend, task);
  // Another release of the runtime is Python's to find.
  if (!build || client.signal.aborted || typeof version === "string") return;
  if (!Number.isInteger(numThreads) || numThreads < 1) return;
  const threads = build.needs.includes("threads") ? Math.min(numThreads, navigator.hardwareConcurrency) : 1;
  // It is Python that tries again.
  const packages = build.files.map((file) => beginPackage(locate(file), runtime, { ...client, pauses: [] }));
  return startOnce(glue[`runtimes/${runtime.toLowerCase()}/driver.js`], packages, build.backend, threads, true);
}

/** @type {(url: string, runtime: string, client: Client) => Package} */
function beginPackage(url, runtime, client) {
  if (urlResolver.hasOwnScript(url)) return { url, timeout: client.timeout };
  // TFJS takes its small wasm only as bytes.
  if (!url.endsWith(".wasm") || runtime === "TFJS") return { url, bytes: awaitedLater(download(url, client)) };
  const downloading = awaitedLater(downloadWasm(url, client));
  return { url, compiled: async () => (await downloading)() };
}

/** @type {<T>(work: Promise<T>) => Promise<T>} Its failure is not reported as unhandled if nobody comes to need it. */
function awaitedLater(work) {
  work.catch(() => {});
  return work;
}

/** @type {(builds: Build[], backend?: string, task?: string) => Promise<Build | undefined>} */
async function chooseBuild(builds, backend, task) {
  for (const build of builds) {
    if (backend ? build.backend !== backend : !build.automatic) continue;
    if (build.serves.length && !build.serves.map(spelling).includes(spelling(task))) continue;
    if (!(await Promise.all(build.needs.map(has))).includes(false)) return build;
  }
  return undefined;
}
