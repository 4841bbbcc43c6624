/** The driver for LiteRT.js. */

import { BackendError } from "../../host/browser/errors.js";
import { workerAddress } from "../../host/browser/scripts.js";
import { ARRAYS, bytesOf, driverForPython } from "../browser/driver.js";
import { EngineHealth } from "../browser/health.js";
import { compile, importPackage, instantiate } from "../browser/packages.js";

/**
 * @import {Input, Output, Spec, Start} from "../browser/driver.js"
 * @import {Package} from "../browser/packages.js"
 */

/** The engine's numbers for the types that it has, but that the table in LiteRT.js lacks. */
const EXTRA_ELEMENT_TYPES = {
  INT64: 4,
  BOOL: 6,
  INT16: 7,
  INT8: 9,
  FP16: 10,
  FP64: 11,
  UINT64: 13,
  UINT32: 16,
  UINT16: 17,
};

/** @type {Record<string, any>} That table tells types apart by an array's class, so each gets a class of its own. */
const EXTRA_ARRAYS = {};
for (const datatype of Object.keys(EXTRA_ELEMENT_TYPES)) EXTRA_ARRAYS[datatype] = class extends ARRAYS[datatype] {};

/** @type {Start} */
export async function start(scripts, binary, backend) {
  /** @type {string[]} */
  const log = [];
  const litert = await load(scripts, binary, backend, (line) => log.push(line));
  const { liteRtWasm: wasm } = litert.getGlobalLiteRt();

  /**
   * Make a call, and if it fails, throw the reason that LiteRT printed. Its own error holds only a status code.
   * @template T
   * @param {() => Promise<T>} call
   */
  async function withLoggedReason(call) {
    log.length = 0;
    try {
      return await call();
    } catch (error) {
      const reason = log.find((line) => line.startsWith("ERROR: "));
      const isFatal = error instanceof WebAssembly.RuntimeError;
      throw reason && !isFatal ? new Error(reason.slice("ERROR: ".length), { cause: error }) : error;
    }
  }

  /** @type {(tensor: any, datatype: string) => Output} */
  function toOutput(tensor, datatype) {
    async function download() {
      tensor = await tensor.moveTo("wasm");
    }
    return {
      datatype,
      shape: tensor.type.layout.dimensions,
      download: tensor.accelerator === "wasm" ? undefined : download,
      // `toTypedArray` would copy what Python is about to copy again.
      read: () => inMemory(tensor, wasm.LiteRtTensorBufferLockMode.READ),
      tensor: () => tensor,
      release: () => tensor.delete(),
    };
  }

  /**
   * Making a tensor takes longer than filling one, so the `earlier` one is used again if it fits, and else freed.
   * @type {(input: Input, datatype: string, earlier: any) => any}
   */
  function copyIn({ values, shape }, datatype, earlier) {
    const array = values(datatype);
    if (earlier && String(earlier.type.layout.dimensions) === String(shape)) {
      inMemory(earlier, wasm.LiteRtTensorBufferLockMode.WRITE).set(bytesOf(array));
      return earlier;
    }
    const TypedArray = EXTRA_ARRAYS[datatype] ?? ARRAYS[datatype];
    const tensor = new litert.Tensor(new TypedArray(array.buffer, array.byteOffset, array.length), shape);
    earlier?.delete();
    return tensor;
  }

  /** @type {(tensor: any, mode: unknown) => Uint8Array} A view of its bytes. */
  function inMemory({ liteRtTensorBuffer: buffer }, mode) {
    const address = buffer.lock(mode);
    buffer.unlock();
    return wasm.HEAPU8.subarray(address, address + buffer.packedSize());
  }

  // The engine takes inputs of any free size, and only this check of its JavaScript refuses them.
  const { checkTensorBufferCompatible } = wasm;
  const skipCheck = () => {};

  const health = new EngineHealth();
  if (backend === "webgpu") health.watchDevice(litert.getWebGpuDevice());

  return driverForPython(health, {
    /** @param {{inputs: Spec[], outputs: Spec[], threads: number, resizes?: boolean}} settings */
    async open(data, settings) {
      const options = { accelerator: backend, cpuOptions: { numThreads: settings.threads } };
      /** @type {any} */
      const model = await withLoggedReason(() => litert.loadAndCompile(data, options));
      if (settings.resizes) data.buffer.transfer(0); // It was joined for this call, and the engine has its own copy.
      if (model.options.accelerator !== backend) {
        model.delete();
        const reason = "some of the model's operators need the CPU, and this browser lacks JSPI to mix the two";
        throw new BackendError(`TFLite cannot run on '${backend}': ${reason}. What works here: wasm.`);
      }
      /** @type {any[]} For each input, the tensor that it was last copied into. */
      const copies = settings.inputs.map(() => undefined);
      return {
        async run(inputs) {
          /** @type {Record<string, any>} */
          const tensors = {};
          for (const [index, { name, datatype }] of settings.inputs.entries()) {
            const input = inputs[index];
            if (!input.tensor) copies[index] = copyIn(input, datatype, copies[index]);
            tensors[name] = input.tensor ?? copies[index];
          }
          wasm.checkTensorBufferCompatible = settings.resizes ? skipCheck : checkTensorBufferCompatible;
          /** @type {any} */
          const results = await withLoggedReason(async () => {
            const outputs = await model.run(tensors);
            // A run that fails on the CPU may only say so in the log, and leave its outputs unwritten.
            if (backend !== "wasm" || !log.some((line) => line.startsWith("ERROR: "))) return outputs;
            for (const tensor of Object.values(outputs)) tensor.delete();
            throw new Error("it failed");
          });
          return settings.outputs.map(({ name, datatype }) => toOutput(results[name], datatype));
        },
        close() {
          for (const tensor of copies) tensor?.delete();
          model.delete();
        },
      };
    },
  });
}

/**
 * Load LiteRT.js and start its WebAssembly.
 * @param {Package[]} scripts
 * @param {Package} binary
 * @param {string} backend
 * @param {(line: string) => void} printErr
 */
async function load(scripts, binary, backend, printErr) {
  const [compiled, litert, glue] = await Promise.all([compile(binary), ...scripts.map(importPackage)]);
  for (const [dtype, elementType] of Object.entries(EXTRA_ELEMENT_TYPES)) {
    litert.DATATYPES.unshift({ dtype, typedArrayConstructor: EXTRA_ARRAYS[dtype], elementType });
  }
  const mainScriptUrlOrBlob = await workerAddress(glue.given.url);
  litert.given.wasm = await instantiate(glue.default, compiled, { mainScriptUrlOrBlob, printErr });
  litert.given.usesGpu = backend === "webgpu";
  await litert.loadLiteRt("");
  return litert;
}
