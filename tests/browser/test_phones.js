/** As on iOS, where a larger canvas is of no use. It holds for this thread, so Python must run in the page. */
function limitCanvases() {
  tasklib.configure({ context: "page" });
  const { getContext } = OffscreenCanvas.prototype;
  OffscreenCanvas.prototype.getContext = function (...all) {
    if (this.width * this.height > 16e6) throw new Error(`A canvas of ${this.width}x${this.height} was made.`);
    return getContext.apply(this, all);
  };
}

export async function predictOnPhone({ task, model, url, asElement, options }) {
  limitCanvases();
  const loaded = await tasklib.load(task, model, options);
  const picture = asElement ? await photo(url) : url;
  return [await loaded.predict(picture), await loaded.predict(picture)];
}

export async function failureWithoutMemory({ url }) {
  tasklib.configure({ context: "page" });
  if (url) await tasklib.preload();
  const refuse = () => {
    throw new RangeError("Out of memory"); // Safari's words.
  };
  // An engine either makes its memory, or gets it as it is instantiated.
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, { construct: refuse });
  WebAssembly.instantiate = async () => refuse();
  return failure(url ? tasklib.openSession(url) : tasklib.preload());
}
