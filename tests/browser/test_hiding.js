async function canvasOf(url) {
  const bitmap = await createImageBitmap(await (await fetch(url)).blob());
  const canvas = Object.assign(document.createElement("canvas"), { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  return canvas;
}

export async function findAndHide({ url }) {
  const model = await tasklib.load("object-detection", "BlazeFace");
  const [picture, canvas] = [await canvasOf(url), document.createElement("canvas")];
  await model.predict(picture); // The page now knows how to shrink a picture of this size, and must not.
  const found = { before: await model.predict(picture, { tiles: true }) };
  for (const hide of ["blur", "pixelate", "transparent"]) {
    tasklib.draw(canvas, found.before, picture, { hide });
    found[hide] = await model.predict(canvas, { tiles: true });
  }
  model.close();
  return found;
}

export async function hideInAGap({ url, x, y }) {
  const model = await tasklib.load("object-detection", "BlazeFace", { tiles: true });
  const picture = await canvasOf(url);
  const [empty, canvas] = [picture.cloneNode(), picture.cloneNode()];
  const colours = [];
  for await (const result of model.stream([picture, picture, empty])) {
    tasklib.draw(canvas, result, picture, { hide: "blue" });
    colours.push([...canvas.getContext("2d").getImageData(x, y, 1, 1).data]);
  }
  model.close();
  return colours;
}

export function misuse() {
  const canvas = document.createElement("canvas");
  const attempt = async (result, hide) => tasklib.draw(canvas, result, { hide });
  return Promise.all([attempt({ objects: [] }, "blurr"), attempt({ classes: [] }, "blur")].map(failure));
}

export async function findInElement({ url, model, options }) {
  const detector = await tasklib.load("object-detection", model, { ...options, tiles: true });
  const result = await detector.predict(Object.assign(new Image(), { src: url }));
  detector.close();
  return result;
}
