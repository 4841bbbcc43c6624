/** What this browser can do, by the names that `Build.needs` uses in runtimes/packages.py. */

// The smallest module that holds one relaxed SIMD instruction (i8x16.relaxed_swizzle).
const RELAXED_SIMD = "AGFzbQEAAAABBQFgAAF7AwIBAAoPAQ0AQQH9D0EC/Q/9gAIL";

/** @type {Record<string, () => unknown>} */
const PROBES = {
  relaxedSimd: () => WebAssembly.validate(Uint8Array.from(atob(RELAXED_SIMD), (byte) => byte.charCodeAt(0))),
  threads: () => globalThis.crossOriginIsolated,
  jspi: () => "Suspending" in WebAssembly,
  webgl: () => webglRenderer(),
  hardwareWebgl: () => !/^$|swiftshader|llvmpipe|software|basic render/i.test(webglRenderer()),
  webgpu: () => navigator.gpu?.requestAdapter(),
};

/** @type {Map<string, unknown>} */
const answers = new Map();

/** @param {string} feature */
export async function has(feature) {
  if (!answers.has(feature)) answers.set(feature, PROBES[feature]());
  return Boolean(await answers.get(feature));
}

/** The name of what draws WebGL, or "" when nothing does. */
function webglRenderer() {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!gl) return "";
  const name = gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  gl.getExtension("WEBGL_lose_context")?.loseContext();
  return String(name);
}
