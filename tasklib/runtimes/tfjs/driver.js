/** The driver for TensorFlow.js, whose one backend is global to all of its models. */

import { bytesOf, driverForPython, inTurn } from "../browser/driver.js";
import { EngineHealth } from "../browser/health.js";
import { importPackage } from "../browser/packages.js";

/**
 * @import {Input, Output, Spec, Start} from "../browser/driver.js"
 * @import {Package} from "../browser/packages.js"
 */

/** @type {Record<string, string>} */
const OUR_TYPES = { float32: "FP32", int32: "INT32", bool: "BOOL", string: "BYTES" };
/** @type {Record<string, string>} */
const TFJS_TYPES = { FP32: "float32", INT32: "int32", UINT8: "int32", BOOL: "bool", BYTES: "string" };

let copies = 0;

/** One copy of TFJS, which its backends share. */
class Library {
  /** @type {EngineHealth[]} One for each of its backends. Once one is lost, new models get a new copy. */
  healths = [];
  /** @type {Map<string, Promise<any>>} */
  #evaluated = new Map();
  /** It ends the names of the globals through which the packages of this copy find each other. */
  #suffix = `_tasklib${copies++}`;

  /**
   * Run one of TFJS's packages, once, and give its exports.
   * @param {Package} script
   * @param {unknown} [tf] the core's exports, for any package but the core itself
   * @returns {Promise<any>}
   */
  evaluate(script, tf) {
    const known = this.#evaluated.get(script.url);
    if (known) return known;
    const exports = importPackage(script).then(({ given, run }) => {
      given.suffix = this.#suffix;
      const module = { exports: {} };
      run(module, module.exports, (/** @type {string} */ id) =>
        id.startsWith("@tensorflow/tfjs-core") ? tf : undefined,
      );
      return module.exports;
    });
    this.#evaluated.set(script.url, exports);
    exports.catch(() => this.#evaluated.delete(script.url));
    return exports;
  }
}

/** @type {Map<string, Library>} By the URL of the core. */
const libraries = new Map();

/** @type {Start} */
export async function start([core, ...scripts], binary, backend) {
  const known = libraries.get(core.url);
  const library = known && !known.healths.some((health) => health.isLost) ? known : new Library();
  libraries.set(core.url, library);
  const tf = await library.evaluate(core);
  const plugins = await Promise.all(scripts.map((script) => library.evaluate(script, tf)));
  const wasm = await binary?.bytes;
  // Its threaded build would need a second download, and never used more than one thread in a worker.
  // `findBackend` starts the backend, which reads this flag at once.
  if (wasm) tf.env().set("WASM_HAS_MULTITHREAD_SUPPORT", false);
  if (wasm && !tf.findBackend("wasm")) {
    tf.env().platform.fetch = async () => new Response(wasm);
    plugins[0].setWasmPaths("given as bytes/", true);
  }

  /** Make this the current backend. Call it within `inTurn`, so that no other model can change it before the work. */
  async function ensureBackend() {
    // `setBackend` reports failure by returning false, and leaves no working backend behind.
    if (tf.engine().backendInstance && tf.getBackend() === backend) return;
    if (!(await tf.setBackend(backend))) throw new Error(`its ${backend} backend failed to start`);
  }
  await inTurn(ensureBackend);
  const health = new EngineHealth();
  const { device, gpgpu } = tf.findBackend(backend);
  library.healths.push(health);
  health.watchDevice(device);
  if (gpgpu) health.watchContext(gpgpu.gl);

  /** @type {(input: Input, spec: Spec) => unknown} */
  function toTensor(input, { datatype }) {
    // A clone shares the values, and can be disposed of like any other input.
    if (input.tensor) return tf.clone(input.tensor);
    // TFJS has no 8-bit type.
    const values = datatype === "UINT8" ? Int32Array.from(input.values(datatype)) : input.values(datatype).slice();
    return tf.tensor(values, input.shape, TFJS_TYPES[datatype]);
  }

  /** @type {(tensor: any, declared?: string) => Output} */
  function toOutput(tensor, declared) {
    /** @type {any} */
    let values;
    async function download() {
      values = await tensor.data();
    }
    const isUint8 = declared === "UINT8" && tensor.dtype === "int32";
    return {
      datatype: isUint8 ? declared : (OUR_TYPES[tensor.dtype] ?? tensor.dtype),
      shape: tensor.shape,
      download: backend === "webgl" || backend === "webgpu" ? download : undefined,
      read() {
        if (tensor.dtype === "string") return tensor.dataSync();
        values ??= tensor.dataSync();
        return isUint8 ? new Uint8Array(values) : bytesOf(values);
      },
      tensor: () => tensor,
      release: () => tensor.dispose(),
    };
  }

  return driverForPython(health, {
    /** @param {{loader: Package, description: Uint8Array, inputs: Spec[], outputs: Spec[]}} settings */
    async open(weights, settings) {
      const loader = await library.evaluate(settings.loader, tf);
      const { weightsManifest = [], ...description } = JSON.parse(new TextDecoder().decode(settings.description));
      const weightSpecs = weightsManifest.flatMap((/** @type {any} */ group) => group.weights);
      const files = { load: async () => ({ ...description, weightSpecs, weightData: weights.buffer }) };
      await ensureBackend();
      const load = loader.loadLayersModel ? loadLayersModel : loadGraphModel;
      const model = await load(loader, files, settings);
      return {
        signature: model.signature,
        close: model.close,
        async run(inputs) {
          await ensureBackend();
          const tensors = inputs.map((input, index) => toTensor(input, model.inputs[index]));
          try {
            // Clones, because an output can be an input or a weight, or stand in the list twice.
            const results = [await model.execute(tensors)].flat();
            const outputs = results.map((result, index) =>
              toOutput(tf.clone(result), settings.outputs[index]?.datatype),
            );
            tf.dispose(results.filter((result) => !result.kept));
            return outputs;
          } finally {
            tf.dispose(tensors);
          }
        },
      };
    },
  });
}

/** @type {(loader: any, files: unknown, settings: {inputs: Spec[], outputs: Spec[]}) => Promise<any>} */
async function loadGraphModel(loader, files, { inputs, outputs }) {
  const model = await loader.loadGraphModel(files);
  /** @type {(side: string, name: string) => string} Finds the graph's own name for an input or an output. */
  const nodeName = (side, name) => {
    const declared = model.modelSignature?.[side];
    return (declared?.[name] ?? declared?.[`${name}:0`])?.name?.replace(/:0$/, "") ?? name;
  };
  const wanted = outputs.map(({ name }) => nodeName("outputs", name));
  let hasControlFlow = false;
  return {
    inputs,
    close: () => model.dispose(),
    execute(/** @type {unknown[]} */ tensors) {
      const named = Object.fromEntries(inputs.map(({ name }, index) => [nodeName("inputs", name), tensors[index]]));
      // `execute` refuses a graph with control flow, and `executeAsync` complains of one without.
      try {
        if (!hasControlFlow) return model.execute(named, wanted);
      } catch (error) {
        if (!String(error).includes("executeAsync")) throw error;
        hasControlFlow = true;
      }
      return model.executeAsync(named, wanted);
    },
  };
}

/** @type {(loader: any, files: unknown) => Promise<any>} */
async function loadLayersModel(loader, files) {
  const model = await loader.loadLayersModel(files);
  /** @type {(tensors: any[], names: string[]) => Spec[]} */
  const specs = (tensors, names) =>
    tensors.map(({ dtype, shape }, index) => ({
      name: names[index],
      datatype: OUR_TYPES[dtype],
      shape: shape.map((/** @type {number | null} */ size) => size ?? -1),
    }));
  const signature = { inputs: specs(model.inputs, model.inputNames), outputs: specs(model.outputs, model.outputNames) };
  return {
    inputs: signature.inputs,
    signature,
    close() {
      const weights = model.weights.map((/** @type {any} */ weight) => weight.val);
      model.dispose();
      // TFJS miscounts the uses of a sequence inside a sequence, as Teachable Machine's are, and keeps their weights.
      for (const weight of weights) if (!weight.isDisposed) weight.dispose();
    },
    execute: (/** @type {unknown[]} */ tensors) => model.predictOnBatch(tensors),
  };
}
