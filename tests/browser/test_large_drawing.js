/** Draws with and then without the picture. Gives the canvas's size, and the bounds of what each drew in its colour. */
export async function drawLargePhoto({ scale }) {
  const small = await photo("/dist/samples/astronaut.png");
  const picture = await createImageBitmap(small, { resizeWidth: 512 * scale, resizeHeight: 512 * scale });
  const result = await (await tasklib.load("object-detection", "BlazeFace")).predict(picture);
  const canvas = new OffscreenCanvas(1, 1);
  const context = canvas.getContext("2d", { willReadFrequently: true });
  const options = { color: "#ff00fe", labels: false, lineWidth: 4 };
  tasklib.draw(canvas, result, picture, options);
  const withPicture = boxInColour(context);
  context.clearRect(0, 0, canvas.width, canvas.height);
  tasklib.draw(canvas, result, options);
  return { width: canvas.width, height: canvas.height, boxes: [withPicture, boxInColour(context)] };
}

function boxInColour(context) {
  const { data, width } = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
  const [pixels, colour] = [new Uint32Array(data.buffer), 0xfffe00ff];
  const [first, last] = [pixels.indexOf(colour), pixels.lastIndexOf(colour)];
  const [originX, originY] = [first % width, Math.floor(first / width)];
  return { originX, originY, width: (last % width) - originX, height: Math.floor(last / width) - originY };
}

/** Its right half is masked. Gives the opacity of a pixel in each half, once the background is removed. */
export async function removeLargeBackground({ side }) {
  const picture = await createImageBitmap(await photo("/dist/samples/astronaut.png"), {
    resizeWidth: side,
    resizeHeight: side,
  });
  const data = new Uint8Array(side * side).map((_, at) => Number(at % side >= side / 2));
  const size = { width: side, height: side };
  const canvas = new OffscreenCanvas(1, 1);
  const result = { objects: [], pointNames: [], edges: [], mask: { ...size, data }, pictureSize: size };
  tasklib.draw(canvas, result, picture, { background: "remove" });
  return [0.45, 0.55].map((x) => canvas.getContext("2d").getImageData(x * canvas.width, 100, 1, 1).data[3]);
}

/** Gives the colours at the top left and the bottom right of a place, which is in fractions of the picture. */
export async function hideInLargePhoto({ scale, x, y, margin }) {
  const small = await photo("/dist/samples/astronaut.png");
  const picture = await createImageBitmap(small, { resizeWidth: 512 * scale, resizeHeight: 512 * scale });
  const canvas = new OffscreenCanvas(1, 1);
  const result = await (await tasklib.load("object-detection", "BlazeFace")).predict(picture);
  tasklib.draw(canvas, result, picture, { hide: "blue" });
  const at = (shift) => [(x + shift) * canvas.width, (y + shift) * canvas.height];
  return [-margin, margin].map((shift) => [...canvas.getContext("2d").getImageData(...at(shift), 1, 1).data]);
}

/** Its right half is red. Gives the colour of a pixel in each half. */
export function drawLargeEnlargement({ side }) {
  const pixels = new Uint32Array(side * side).map((_, at) => (at % side >= side / 2 ? 0xff0000ff : 0));
  const canvas = new OffscreenCanvas(1, 1);
  tasklib.draw(canvas, { width: side, height: side, data: new Uint8ClampedArray(pixels.buffer) });
  const at = (x) => [...canvas.getContext("2d").getImageData(x * canvas.width, canvas.height - 1, 1, 1).data];
  return { area: canvas.width * canvas.height, colours: [0.49, 0.51].map(at) };
}
