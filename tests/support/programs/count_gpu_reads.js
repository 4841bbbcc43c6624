globalThis.realMap ??= GPUBuffer.prototype.mapAsync;
GPUBuffer.prototype.mapAsync = function (...all) {
  globalThis.reads++;
  return globalThis.realMap.apply(this, all);
};
globalThis._tfengine_tasklib0?.ENV.set("WEBGPU_CPU_FORWARD", false);
