/** "Your own checkpoint": finding the demo that a checkpoint is for, from its config.json. */

import { byId } from "./dom.js";
import { addressOf, giveAddress } from "./own-model.js";
import { state, update } from "./state.js";

const PATIENCE_MILLISECONDS = 15_000;

/** The demos that can run each head of `transformers`. */
const HEADS = {
  ForSequenceClassification: ["topics", "sentiment"],
  ForQuestionAnswering: ["questions"],
  ForTokenClassification: ["entities"],
  ForImageClassification: ["classification"],
  ForObjectDetection: ["objects", "faces"],
  ForSemanticSegmentation: ["segmentation", "blur", "cut-out"],
  ForImageSuperResolution: ["super-resolution"],
  WhisperForConditionalGeneration: ["speech"],
};

/** @type {(config: any) => string[]} A model with no head is an embedder. */
function demosFor(config) {
  const architecture = String(config?.architectures?.[0]);
  const [, demos] = Object.entries(HEADS).find(([head]) => architecture.endsWith(head)) ?? [];
  if (demos || !/(?<!Head)Model$|ForMaskedLM$/.test(architecture)) return demos ?? [];
  return config.vocab_size ? ["search", "topics"] : ["teach"];
}

/** Stays in this demo if it suits the model, or if none does, for the library to say why. @param {unknown} config */
export function turnTo(config) {
  const demos = demosFor(config);
  if (demos.length && !demos.includes(state.demo)) state.demo = demos[0];
  byId("checkpoint").close();
}

/** @param {string} address */
async function fetchConfig(address) {
  const [, name, revision = "main"] = address.match(/^hf:([^@]+)(?:@(.+))?$/) ?? [];
  const folder = name ? `https://huggingface.co/${name}/resolve/${encodeURIComponent(revision)}` : address;
  const url = folder.replace(/\/?(\?|$)/, "/config.json$1");
  const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
  const response = await fetch(url, { signal, referrerPolicy: "no-referrer" }); // The hub refuses some referrers.
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.json();
}

export function watchCheckpoints() {
  const [dialog, form, status] = ["checkpoint", "hub", "hub-status"].map(byId);
  byId("open-checkpoint").onclick = () => dialog.showModal();
  byId("close-checkpoint").onclick = () => dialog.close();
  form.onsubmit = async () => {
    const address = addressOf(form.elements.repository.value);
    status.value = "Reading its config.json…";
    try {
      const config = await fetchConfig(address);
      status.value = "";
      if (!dialog.open) return;
      update(() => {
        turnTo(config);
        giveAddress(address);
      });
    } catch (error) {
      const reason = /** @type {Error} */ (error).message;
      status.value = `The config.json of ${address} cannot be read (${reason}). Check the name, and that it is public.`;
    }
  };
}
