/** The driver for onnxruntime-web. */

import { workerAddress } from "../../host/browser/scripts.js";
import { bytesOf, driverForPython, inTurn } from "../browser/driver.js";
import { EngineHealth } from "../browser/health.js";
import { compile, importPackage, instantiate } from "../browser/packages.js";

/** @import {Output, Spec, Start} from "../browser/driver.js" */

const LOG_ONLY_ERRORS = 3;
/** A model of one Identity node, in base64. */
const SMALLEST_MODEL = "CAg6NwoQCgF4EgF5IghJZGVudGl0eRIBZ1oPCgF4EgoKCAgBEgQKAggBYg8KAXkSCgoICAESBAoCCAFCBAoAEA0=";

/** @param {string} datatype such as FP32, which onnxruntime calls float32 */
const onnxType = (datatype) => (datatype === "BYTES" ? "string" : datatype.replace("FP", "float").toLowerCase());

/** @type {Start} */
export async function start(scripts, binary, backend, threads) {
  const [compiled, ort, glue] = await Promise.all([compile(binary), ...scripts.map(importPackage)]);
  glue.given.url = await workerAddress(glue.given.url); // Its threads start from there.
  // The library would import the glue. It still chooses the settings, since it knows where threads do not work.
  /** @type {Promise<unknown> | undefined} */
  let instantiating;
  const createModule = (/** @type {object} */ settings) => {
    instantiating = instantiate(glue.default, compiled, settings);
    return instantiating;
  };
  ort.given.import = async () => ({ default: createModule });
  ort.env.wasm.wasmPaths = { mjs: glue.given.url };
  ort.env.wasm.numThreads = threads;
  ort.env.logLevel = "error";
  // Only a first session completes its start, which should not have to wait for the model's download.
  const smallest = Uint8Array.from(atob(SMALLEST_MODEL), (byte) => byte.charCodeAt(0));
  const first = inTurn(() => ort.InferenceSession.create(smallest, { executionProviders: [backend] }));
  await first.finally(() => instantiating); // That one's own error is plainer than the library's.
  await inTurn(async () => (await first).release());

  /** @type {(tensor: any, datatype: string) => Output} */
  const toOutput = (tensor, datatype) => ({
    datatype,
    shape: tensor.dims,
    download: tensor.location === "cpu" ? undefined : () => tensor.getData(true),
    read: () => (datatype === "BYTES" ? tensor.data : bytesOf(tensor.data)),
    tensor: () => tensor,
    release: () => tensor.dispose(),
  });

  const health = new EngineHealth();

  return driverForPython(health, {
    /** @param {{inputs: Spec[], outputs: Spec[], externalData: {path: string, data: Uint8Array}[], extra: object}} settings */
    async open(data, settings) {
      const onGpu = backend === "webgpu" ? settings.outputs.filter(({ datatype }) => datatype === "FP32") : [];
      const session = await ort.InferenceSession.create(data, {
        executionProviders: [backend],
        externalData: settings.externalData,
        extra: structuredClone(settings.extra), // onnxruntime adds to it.
        preferredOutputLocation: Object.fromEntries(onGpu.map(({ name }) => [name, "gpu-buffer"])),
        logSeverityLevel: LOG_ONLY_ERRORS,
      });
      if (backend === "webgpu") health.watchDevice(await ort.env.webgpu.device);
      return {
        async run(inputs, asked) {
          const feeds = settings.inputs.map(({ name, datatype }, index) => {
            const { tensor, values, shape } = inputs[index];
            return [name, tensor ?? new ort.Tensor(onnxType(datatype), values(datatype).slice(), shape)];
          });
          const names = asked.map((index) => settings.outputs[index].name);
          const results = await session.run(Object.fromEntries(feeds), names);
          return settings.outputs.map(({ name, datatype }, index) =>
            asked.includes(index) ? toOutput(results[name], datatype) : undefined,
          );
        },
        close: () => session.release(),
      };
    },
  });
}
