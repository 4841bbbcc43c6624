/** The driver for LiteRT.js. */

import { importCommonJs, importModule, scriptBlob } from "../host/scripts.js";
import { served } from "./driver.js";

/** @import {Output, Package, Spec, Start} from "./driver.js" */

/** @type {Start} */
export async function start(packages, backend) {
  /** @type {string[]} */
  const log = [];
  const litert = await load(packages, (line) => log.push(line));
  const { liteRtWasm: wasm } = litert.getGlobalLiteRt();

  /**
   * LiteRT throws only a status code, and prints the reason.
   * @template T
   * @param {() => Promise<T>} call
   */
  async function explained(call) {
    log.length = 0;
    try {
      return await call();
    } catch (error) {
      const reason = log.find((line) => line.startsWith("ERROR: "));
      throw reason ? new Error(reason.slice("ERROR: ".length), { cause: error }) : error;
    }
  }

  /** @type {(tensor: any, datatype: string) => Output} */
  const output = (tensor, datatype) => ({
    datatype,
    shape: tensor.type.layout.dimensions,
    read() {
      // A view, because `toTypedArray` would copy what Python is about to copy again.
      const buffer = tensor.liteRtTensorBuffer;
      const address = buffer.lock(wasm.LiteRtTensorBufferLockMode.READ);
      buffer.unlock();
      return wasm.HEAPU8.subarray(address, address + buffer.packedSize());
    },
    release: () => tensor.delete(),
  });

  return served({
    /** @param {{inputs: Spec[], outputs: Spec[], threads: number}} settings */
    async open(data, settings) {
      const options = { accelerator: backend, cpuOptions: { numThreads: settings.threads } };
      /** @type {any} */
      const model = await explained(() => litert.loadAndCompile(data, options));
      return {
        async run(inputs) {
          /** @type {Record<string, any>} */
          const tensors = {};
          try {
            for (const [index, { name, datatype }] of settings.inputs.entries()) {
              tensors[name] = new litert.Tensor(inputs[index].values(datatype), inputs[index].shape);
            }
            /** @type {any} */
            const results = await explained(() => model.run(tensors));
            return settings.outputs.map(({ name, datatype }) => output(results[name], datatype));
          } finally {
            for (const tensor of Object.values(tensors)) tensor.delete();
          }
        },
        close: () => model.delete(),
      };
    },
  });
}

/**
 * The package imports a loader that calls `importScripts`, which module workers lack, and that
 * cannot start threads from another origin. Ours takes its place.
 * @param {Package[]} packages
 * @param {(line: string) => void} print
 */
async function load([library, glue, wasm], print) {
  const createModule = await importCommonJs(glue.bytes);
  const source = new TextDecoder()
    .decode(library.bytes)
    .replace(/^import \{ createWasmLib \}.*$/m, "export const loader = {};")
    .replace("return createWasmLib(", "return loader.create(");
  const litert = await importModule(source);
  const settings = { wasmBinary: wasm.bytes, mainScriptUrlOrBlob: scriptBlob(glue.bytes), printErr: print };
  litert.loader.create = async (/** @type {any} */ LiteRt) => new LiteRt(await createModule(settings));
  await litert.loadLiteRt("");
  return litert;
}
