/** The page's half of soak.py. */

import { probed } from "./probe.js";
import { decoded } from "./timing.js";

/** @param {{model: string, options: object, photo: string}} settings */
export async function soak({ model: url, options, photo }) {
  /** @type {WeakRef<WebAssembly.Memory>[]} */
  const memories = [];
  const { tasklib, module, python } = await probed();
  for (const name of /** @type {const} */ (["instantiate", "instantiateStreaming"])) {
    /** @type {any} */
    const real = WebAssembly[name];
    /** @type {any} */ (WebAssembly)[name] = async (/** @type {any} */ source, /** @type {any} */ imports) => {
      const made = await real(source, imports);
      const all = [(made.instance ?? made).exports, ...Object.values(imports ?? {})].flatMap(Object.values);
      memories.push(...all.filter((item) => item instanceof WebAssembly.Memory).map((item) => new WeakRef(item)));
      return made;
    };
  }
  module.enable_pyproxy_allocation_tracing();
  const image = await decoded(photo);

  /** @type {(cycles: number) => Promise<number[]>} */
  async function use(cycles) {
    for (let cycle = 0; cycle < cycles; cycle++) {
      const model = await tasklib.load("image-classification", url, { ...options, maxResults: 1 });
      for (let call = 0; call < 40; call++) {
        const [{ className }] = (await model.predict(image)).classes;
        if (!className.endsWith("cheeseburger")) throw new Error(`It answered ${className}.`);
      }
      model.close();
    }
    for (let pass = 0; pass < 3; pass++) {
      await new Promise((resolve) => setTimeout(resolve, 200));
      python.runPython("import gc; gc.collect()");
      /** @type {any} */ (globalThis).gc();
    }
    const engines = [...new Set(memories.map((memory) => memory.deref()))];
    return [
      module.HEAPU8.length / 1e6,
      engines.reduce((total, memory) => total + (memory?.buffer.byteLength ?? 0), 0) / 1e6,
      /** @type {any} */ (globalThis)._tfengine_tasklib0?.state.numTensors ?? 0,
      module.pyproxy_alloc_map.size,
      module._hiwire_num_refs(),
    ];
  }
  return [await use(10), await use(50)];
}
