/** The page's half of soak.py. */

import { probed } from "./probe.js";
import { decoded, library } from "./timing.js";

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

/**
 * Follow a pose through a clip that loops, and draw each frame.
 * @param {{clip: string, frames: number}} settings
 * @returns {Promise<number[]>} when each frame was done, in seconds
 */
export async function watch({ clip, frames }) {
  const tasklib = await library("/dist/tasklib.mjs");
  const model = await tasklib.load("pose-landmarks", { variant: "lite" });
  const src = URL.createObjectURL(await (await fetch(clip)).blob());
  const video = Object.assign(document.createElement("video"), { src, muted: true, loop: true });
  const canvas = document.createElement("canvas");
  const times = [];
  video.playbackRate = 4; // The clip has five frames a second.
  await video.play();
  for await (const { result, picture } of model.watch(video)) {
    if (!result.objects.length) throw new Error("It lost the person.");
    tasklib.draw(canvas, result, picture);
    if (times.push(Date.now() / 1000) === frames) break;
  }
  return times;
}
