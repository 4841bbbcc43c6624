export async function loadAndRemember() {
  window.workers = [];
  window.Worker = class extends Worker {
    constructor(...all) {
      super(...all);
      window.workers.push(this);
    }
  };
  window.model = await tasklib.load("object-detection", "BlazeFace");
  await window.model.cached;
}

/** Gives why the page was loaded anew, if it was. */
export async function reasonsForReload() {
  return window.model
    ? null
    : (performance.getEntriesByType("navigation")[0].notRestoredReasons?.reasons ?? "not told");
}

export async function follow({ url }) {
  setTimeout(() => location.assign(url), 50);
}

export async function predict() {
  return window.model.predict("/dist/samples/astronaut.png");
}

export async function failureOnceKilled() {
  const pending = failure(predict());
  window.workers[0].terminate();
  return pending;
}

export async function countWorkers() {
  return window.workers.length;
}
