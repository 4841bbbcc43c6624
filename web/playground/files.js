/** Giving each file that is dropped or chosen its right use, or saying that it has none. */

import { turnTo } from "./checkpoints.js";
import { DEMOS } from "./demos.js";
import { taken } from "./dom.js";
import { configIn, isNetwork, isOfAModel, isPaperwork, rivalsIn, rolesOf } from "./model-files.js";
import { giveFiles, listed } from "./own-model.js";
import { mediaOf, notify, state, update } from "./state.js";

const MOST_NAMED = 4;
const NO_FILE = "That holds no file. A browser skips links, such as those in Hugging Face's cache: give a copy.";

export function watchFiles() {
  for (const input of document.querySelectorAll("input")) {
    if (input.type !== "file") continue;
    const take = input.id === "upload" ? upload : takeFiles;
    input.onchange = () => take(taken(input).map((file) => inFolder(file, file.webkitRelativePath)));
  }
  document.ondragover = (event) => event.preventDefault(); // This allows the drop.
  document.ondrop = async (event) => {
    const items = [...(event.dataTransfer?.items ?? [])].filter(({ kind }) => kind === "file");
    if (!items.length) return;
    event.preventDefault();
    try {
      await takeFiles((await Promise.all(items.map((item) => filesOf(item, items.length === 1)))).flat());
    } catch (error) {
      notify(`What was dropped cannot be read: ${/** @type {Error} */ (error).message}`);
    }
  };
}

/** Names a file by its path in the folder that was given. @type {(file: File, path: string) => File} */
const inFolder = (file, path) => (path ? new File([file], path.replace(/^\/?[^/]+\//, ""), { type: file.type }) : file);

/** @type {(item: DataTransferItem, isAlone: boolean) => Promise<File[]>} A lone folder is the model's own. */
async function filesOf(item, isAlone) {
  const entry = item.webkitGetAsEntry();
  if (!entry?.isDirectory) return [/** @type {File} */ (item.getAsFile())];
  return (await walk(entry)).map(([file, path]) => inFolder(file, isAlone ? path : `dropped${path}`));
}

/** @type {(entry: any) => Promise<[file: File, path: string][]>} */
async function walk(entry) {
  if (entry.isFile) return [[await new Promise((resolve, reject) => entry.file(resolve, reject)), entry.fullPath]];
  const reader = entry.createReader();
  const next = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  const found = [];
  for (let batch = await next(); batch.length; batch = await next()) {
    for (const child of batch) if (!child.name.startsWith(".")) found.push(...(await walk(child)));
  }
  return found;
}

/** @param {File[]} files */
export function upload(files) {
  update(() => takeInputs(files));
}

/** @param {File[]} files */
function takeInputs(files) {
  if (!files.length) return;
  const media = files.map(mediaOf);
  state.uploads = [...state.uploads, ...media];
  state.chosen[DEMOS[state.demo].group] = media;
  state.isLive = false;
}

/** @type {(file: File, comesWithModel: boolean) => "model" | "Pictures" | "Sound" | "none"} */
function useOf(file, comesWithModel) {
  if (isOfAModel(file)) return "model";
  if (file.type.startsWith("image/")) return "Pictures";
  if (/^(audio|video)\//.test(file.type)) return "Sound";
  // An ONNX model's weights may have any name.
  return comesWithModel && !isPaperwork(file) ? "model" : "none";
}

/** @type {(files: File[] | undefined, advice: string) => void} */
function decline(files, advice) {
  if (!files?.length) return;
  const rest = files.length > MOST_NAMED ? [{ name: `${files.length - MOST_NAMED} more` }] : [];
  const names = listed([...files.slice(0, MOST_NAMED), ...rest]);
  state.notices.push(`${names} ${files.length > 1 ? "were" : "was"} not used. ${advice}`.trim());
}

/** @param {File[]} given */
async function takeFiles(given) {
  const visible = given.filter(({ name }) => !/(^|\/)\./.test(name));
  const hasNetwork = visible.some(isNetwork);
  const { model = [], none, ...inputs } = Object.groupBy(visible, (file) => useOf(file, hasNetwork));
  const rivals = rivalsIn(model);
  // The library will say what is wrong with a config.json that is no JSON.
  const config = await new Response(configIn(model)).json().catch(() => undefined);
  update(() => {
    state.notices = visible.length ? [] : [NO_FILE];
    turnTo(hasNetwork && !rivals.length ? config : undefined);
    if (rivals.length) decline(rivals, "They are several models. Give one at a time, or the folder of one.");
    else if (model.length) giveModel(model);
    for (const [group, files] of Object.entries(inputs)) {
      if (group === DEMOS[state.demo].group) takeInputs(files);
      else decline(files, `Choose a task under ${group} first.`);
    }
    decline(none, model.length ? "" : "This page takes pictures, sounds, and models with their labels and settings.");
  });
}

/** @param {File[]} files */
function giveModel(files) {
  const roles = rolesOf(files);
  const lists = files.filter((file) => roles.get(file) === "beside" && rolesOf([file]).get(file) === "labels");
  if (!configIn(files)) decline(lists, "If one holds the labels, give it by itself.");
  const used = files.filter((file) => !lists.includes(file));
  if (used.length) giveFiles(used);
}
