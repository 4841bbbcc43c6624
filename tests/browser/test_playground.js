export async function fakeCamera() {
  // Each request waits for `grant` or `refuse`. The picture is a face that moves.
  const image = Object.assign(new Image(), { src: "samples/astronaut.png" });
  await image.decode();
  window.requests = [];
  navigator.mediaDevices.getUserMedia = () =>
    new Promise((resolve, reject) => {
      const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 512 });
      let step = 0;
      setInterval(() => {
        const context = Object.assign(canvas.getContext("2d"), { fillStyle: "blue" });
        context.fillRect(0, 0, 640, 512);
        context.drawImage(image, (step++ % 3) * 64, 0);
      }, 40);
      const stream = canvas.captureStream();
      window.requests.push({
        stream,
        grant: () => resolve(stream),
        refuse: () => reject(new Error("Permission denied")),
      });
    });
}

export async function drop({ files }) {
  const dataTransfer = new DataTransfer();
  for (const [name, type, text] of files) dataTransfer.items.add(new File([text], name, { type }));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}

export async function opacities() {
  return [
    [227, 130],
    [30, 60],
  ].map(
    (at) =>
      document
        .querySelector("canvas")
        .getContext("2d")
        .getImageData(...at, 1, 1).data[3] > 127,
  );
}

export async function demoTasks() {
  return Object.values((await import("./playground/demos.js")).DEMOS).map(({ task }) => task);
}

export async function watchBoxes() {
  const rows = [];
  while (rows.length < 12) {
    await new Promise((resolve) => setTimeout(resolve, 70));
    const context = document.querySelector("canvas").getContext("2d");
    rows.push([...context.getImageData(0, 150, 640, 1).data]);
  }
  return rows;
}
