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

export async function fakeCameraWithNoFrames() {
  navigator.mediaDevices.getUserMedia = async () => new MediaStream([new MediaStreamTrackGenerator({ kind: "video" })]);
}

export async function fakeMicrophone() {
  const context = new AudioContext();
  const buffer = await context.decodeAudioData(await (await fetch("samples/jfk.wav")).arrayBuffer());
  navigator.mediaDevices.getUserMedia = async () => {
    window.microphone = { context, buffer, input: context.createMediaStreamDestination() };
    return window.microphone.input.stream;
  };
}

/** Plays some seconds of the sample into the microphone. */
export async function speak({ start, end }) {
  const { context, buffer, input } = window.microphone;
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(input);
  source.start(context.currentTime + 0.5, start, end - start);
  await new Promise((resolve) => (source.onended = resolve));
}

export async function unplugMicrophone() {
  window.microphone.input.stream.getTracks()[0].stop();
}

export async function answer({ request, how }) {
  window.requests[request][how]();
}

export async function unplugCamera() {
  window.requests.at(-1).stream.getTracks()[0].stop();
}

export async function camerasOn() {
  return window.requests.map(({ stream }) => stream.active);
}

export async function lastExampleShape() {
  const image = [...document.querySelectorAll("#examples img")].at(-1);
  await image.decode();
  return image.naturalWidth / image.naturalHeight;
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
