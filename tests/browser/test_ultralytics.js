export async function predictAll({ task, url, options, limit }) {
  const model = await tasklib.load(task, url, options);
  return model.predict("/photo", limit).finally(() => model.close());
}

export async function drawMasks({ model, photo }) {
  const result = await (await tasklib.load("instance-segmentation", model)).predict(photo, { maxResults: 1 });
  const canvas = new OffscreenCanvas(1200, 600);
  tasklib.draw(canvas, result);
  return canvas.getContext("2d").getImageData(0, 400, 1200, 1).data;
}

export async function predictTfjsExport() {
  return (await tasklib.load("object-detection", "/web_model/model.json")).predict("/small.png");
}
