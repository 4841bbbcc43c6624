navigator.mediaDevices.getUserMedia = async () => {
  const image = await createImageBitmap(await (await fetch("/data/landmarks/hands.jpg")).blob());
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  setInterval(() => canvas.getContext("2d").drawImage(image, 0, 0), 50);
  return canvas.captureStream();
};
