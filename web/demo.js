/** The page that `./build.sh serve` opens: it finds the faces in a photo, and cuts out the person. */

import * as tasklib from "./tasklib.mjs";

const detector = tasklib.ObjectDetection.BlazeFace.TFLite.load();
const segmenter = tasklib.ImageSegmentation.Selfie.TFLite.load();

/** @typedef {(context: CanvasRenderingContext2D, photo: HTMLImageElement) => Promise<string>} Painter */

/** @type {Painter} */
async function markFaces(context, photo) {
  const { objects } = await (await detector).predict(photo);
  context.strokeStyle = "#22e584";
  context.lineWidth = photo.width / 128;
  for (const { boundingBox: box } of objects) context.strokeRect(box.originX, box.originY, box.width, box.height);
  return objects.map(({ score }) => `A face, ${Math.round(score * 100)}% sure.`).join(" ") || "No face found.";
}

/** @type {Painter} */
async function cutOutPerson(context, photo) {
  const { mask, width, height } = await (await segmenter).predict(photo);
  const stencil = new ImageData(width, height);
  for (const [pixel, isPerson] of mask.entries()) stencil.data[4 * pixel + 3] = 255 * isPerson;
  context.globalCompositeOperation = "destination-in";
  context.drawImage(await createImageBitmap(stencil), 0, 0, photo.width, photo.height);
  return `A person covers ${Math.round((100 * mask.filter(Boolean).length) / mask.length)}% of the photo.`;
}

/** @param {string} url */
function show(url) {
  const photo = Object.assign(new Image(), { src: url });
  Object.entries({ faces: markFaces, person: cutOutPerson }).forEach(async ([id, paint]) => {
    const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector(`#${id} canvas`));
    const caption = /** @type {HTMLOutputElement} */ (document.querySelector(`#${id} output`));
    try {
      await photo.decode();
      Object.assign(canvas, { width: photo.width, height: photo.height });
      const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
      context.drawImage(photo, 0, 0);
      caption.value = await paint(context, photo);
    } catch (error) {
      caption.value = /** @type {Error} */ (error).message;
    }
  });
}

const picker = /** @type {HTMLInputElement} */ (document.querySelector("input"));
picker.onchange = () => picker.files?.[0] && show(URL.createObjectURL(picker.files[0]));
show("samples/astronaut.png");
