/** What this browser can do, by the names that `Build.needs` uses in runtimes/packages.py. */

import { BackendError } from "./errors.js";

/** Throw where tasklib cannot run at all, before something fails for a reason that says nothing. */
export function checkBrowser() {
  if ("ServiceWorkerGlobalScope" in globalThis) {
    throw new BackendError("tasklib cannot run in a service worker. In an extension, use an offscreen document.");
  }
  /** @type {Record<string, unknown>} */
  const needs = {
    WebAssembly: globalThis.WebAssembly,
    OffscreenCanvas: globalThis.OffscreenCanvas,
    DecompressionStream: globalThis.DecompressionStream,
    "AbortSignal.any": globalThis.AbortSignal?.any,
    "URL.canParse": globalThis.URL?.canParse,
  };
  const lacking = Object.keys(needs).find((name) => !needs[name]);
  if (!lacking) return;
  if (globalThis.process?.versions?.node) {
    throw new BackendError(
      "tasklib's JavaScript runs in a browser, and not in Node. On a server, use its Python package.",
    );
  }
  throw new BackendError(
    `This browser is too old for tasklib: it lacks ${lacking}. Use at least Chrome or Edge 120, Firefox 124 or Safari 17.4.`,
  );
}

// The smallest module that holds one relaxed SIMD instruction (i8x16.relaxed_swizzle).
const RELAXED_SIMD = "AGFzbQEAAAABBQFgAAF7AwIBAAoPAQ0AQQH9D0EC/Q/9gAIL";

const SOFTWARE_RENDERER = /swiftshader|llvmpipe|software|basic render/i;

/** @type {Record<string, () => unknown>} */
const PROBES = {
  relaxedSimd: () => WebAssembly.validate(Uint8Array.from(atob(RELAXED_SIMD), (byte) => byte.charCodeAt(0))),
  threads: () => globalThis.crossOriginIsolated,
  jspi: () => "Suspending" in WebAssembly,
  webgl: () => webglRenderer(),
  hardwareWebgl() {
    const renderer = webglRenderer();
    return renderer !== "" && !SOFTWARE_RENDERER.test(renderer);
  },
  webgpu: () => navigator.gpu?.requestAdapter(),
};

/** @type {Map<string, unknown>} */
const answers = new Map();

/**
 * Whether this browser has a feature. Each is probed only once.
 * @param {string} feature
 */
export async function has(feature) {
  if (!answers.has(feature)) answers.set(feature, PROBES[feature]());
  return Boolean(await answers.get(feature));
}

/** Give the name of what draws WebGL, or "" when nothing does. */
function webglRenderer() {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!gl) return "";
  const name = gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  gl.getExtension("WEBGL_lose_context")?.loseContext();
  return String(name);
}
