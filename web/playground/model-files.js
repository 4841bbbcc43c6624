/** What each file of a visitor's own model is for, judged by its name and by those of the others. */

/** @typedef {"model" | "labels" | "vocab" | "beside"} Role "beside" is for the library to find in the model's folder. */

const NETWORK = /\.(tflite|task|onnx|ort|safetensors)$|(^|\/)model\.json$/i;
/** The networks that the library picks from, or joins, when it is given their folder. */
const OF_A_LAYOUT = /^onnx\/|\.safetensors$|^(model\.onnx|(encoder|decoder|detector|landmarks|blendshapes)\.\w+)$/;
const WEIGHTS = /[._]data$|\.bin$|shard\d+of\d+$/i;
const SETTINGS = /(config\w*|index|metadata|modules|_map|added_tokens)\.json$|metadata\.yaml$|merges\.txt$/i;
const VOCAB = /(vocab|tokenizer)[^/]*\.(txt|json)$|^vocab$/i;
const LIST = /\.(txt|json|csv|ya?ml|pbtxt|names)$/i;
const SURELY_LABELS = /label|class|synset|names|^data\.ya?ml$/i;
const PAPERWORK = /(^|\/)(licen[cs]e|readme|notice|copying|credits|authors|changelog|requirements)[^/]*$|\.md$/i;

/** @param {File} file */
export const isNetwork = ({ name }) => NETWORK.test(name);

/** @param {File} file */
export const isPaperwork = (file) => PAPERWORK.test(file.name) && !isNetwork(file);

/** Whether it is a model's even if it comes alone. @param {File} file */
export const isOfAModel = (file) =>
  !isPaperwork(file) && [NETWORK, WEIGHTS, VOCAB, LIST].some((pattern) => pattern.test(file.name));

/** @param {File[]} files */
export const configIn = (files) => files.find(({ name }) => name === "config.json");

/** The networks among some files, if they are not those of one model. @param {File[]} files */
export function rivalsIn(files) {
  const networks = files.filter(isNetwork);
  // A hub's repository may hold the same model in any number of formats.
  const ofLayout = networks.filter(({ name }) => OF_A_LAYOUT.test(name));
  const isOne = networks.length < 2 || ofLayout.length === networks.length || (configIn(files) && ofLayout.length);
  return isOne ? [] : networks;
}

/** @type {(files: File[]) => Map<File, Role>} */
export function rolesOf(files) {
  const isDescribed = Boolean(configIn(files));
  const loose = files.filter((file) => !isNetwork(file) && !SETTINGS.test(file.name));
  // The library reads the tokenizer that lies beside a config.json by itself, with its settings.
  const vocabs = loose.filter(
    ({ name }) => VOCAB.test(name) && !(isDescribed && /(^|\/)(tokenizer|vocab)\./.test(name)),
  );
  const lists = loose.filter(({ name }) => LIST.test(name) && !VOCAB.test(name));
  const vocab = vocabs.find(({ name }) => name.endsWith("tokenizer.json")) ?? vocabs[0];
  const sure = lists.filter(({ name }) => SURELY_LABELS.test(name));
  const candidates = sure.length || isDescribed ? sure : lists;
  const labels = candidates.length === 1 ? candidates[0] : undefined;

  /** @type {(file: File) => Role} */
  const roleOf = (file) =>
    isNetwork(file) ? "model" : file === labels ? "labels" : file === vocab ? "vocab" : "beside";
  return new Map(files.map((file) => [file, roleOf(file)]));
}

/**
 * What `load` takes for an own model. A network that comes with other files is given as their folder.
 * @type {(model: import("./state.js").ModelSetup) => {source?: string | File | File[], options: Record<string, any>}}
 */
export function sourceOf({ address, files }) {
  const roles = rolesOf(files);
  const { model = [], beside = [], labels, vocab } = Object.groupBy(files, (file) => roles.get(file) ?? "beside");
  const options = { ...(labels && { labels: labels[0] }), ...(vocab && { vocab: vocab[0] }) };
  if (address || !model.length) return { source: address || undefined, options };
  const [first] = model;
  const isAlone = model.length === 1 && !first.name.endsWith(".safetensors");
  if (isAlone && (!beside.length || first.name.endsWith(".task"))) return { source: first, options };
  return { source: [...model, ...beside], options: { ...(isAlone && { file: first.name }), ...options } };
}

/** What must still be given before an own model can load. @param {import("./state.js").ModelSetup} model */
export function lackOf({ address, files }) {
  const networks = files.filter(isNetwork);
  if (address) return undefined;
  if (!networks.length) return "Drop a model's files or its folder on this page, or type its address.";
  const isCheckpoint = networks.every(({ name }) => name.endsWith(".safetensors"));
  return isCheckpoint && !configIn(files) ? "A checkpoint needs its config.json. Drop that too." : undefined;
}
