async function cropping() {
  const { openFrame } = await import("/host/video-frame.js");
  const { warp } = await import("/host/warping.js");
  const open = (frame) =>
    new Promise((resolve, reject) => openFrame(frame, (error, it) => (it ? resolve(it) : reject(error))));
  const frameOf = (bytes, layout) => new VideoFrame(Uint8Array.from(bytes), { timestamp: 0, ...layout });
  async function crop(frame, affine, size) {
    const picture = await open(frame);
    frame.close();
    const pixels = Array.from(warp(picture, ...affine, ...size));
    picture.close();
    return pixels;
  }
  return { warp, open, frameOf, crop };
}

export async function cut({ bytes, layout, affine, size }) {
  const { frameOf, crop } = await cropping();
  return crop(frameOf(bytes, layout), affine, size);
}

export async function cutUnusualColours() {
  const { open, frameOf, crop } = await cropping();
  function filled(colour, colorSpace) {
    const context = new OffscreenCanvas(4, 4).getContext("2d", { colorSpace });
    context.fillStyle = colour;
    context.fillRect(0, 0, 4, 4);
    return new VideoFrame(context.canvas, { timestamp: 0 });
  }
  const colorSpace = { matrix: "bt2020-ncl", primaries: "bt2020", transfer: "bt709", fullRange: false };
  const wideVideo = () =>
    frameOf([90, 90, 90, 90, 100, 170], { format: "I420", codedWidth: 2, codedHeight: 2, colorSpace });
  const frames = [filled("rgb(0 0 255 / 0.2)"), filled("rgb(200 40 90)", "display-p3"), wideVideo()];
  const pixels = await Promise.all(frames.map((frame) => crop(frame, [1, 0, 0, 0, 1, 0], [1, 1])));
  return [pixels[0], pixels.slice(1), (await open(wideVideo())).rgba().slice(0, 4)];
}

export async function cutOpenFrames() {
  const { warp, open, frameOf } = await cropping();
  const grey = (level) => open(frameOf([level, level, level, 255], { format: "RGBA", codedWidth: 1, codedHeight: 1 }));
  (await grey(1)).close();
  const pictures = [await grey(2), await grey(3)];
  return pictures.map((picture) => Array.from(warp(picture, 1, 0, 0, 0, 1, 0, 1, 1)));
}

export async function cutUncopyableFrame() {
  const { frameOf, crop } = await cropping();
  const frame = frameOf([9, 8, 7, 255], { format: "RGBA", codedWidth: 1, codedHeight: 1 });
  frame.copyTo = () => Promise.reject(new DOMException("Failed to read", "InvalidStateError"));
  return crop(frame, [1, 0, 0, 0, 1, 0], [1, 1]);
}

export async function cutAndDraw({ clip }) {
  const { crop } = await cropping();
  const video = Object.assign(document.createElement("video"), { src: `/data/landmarks/video/${clip}`, muted: true });
  video.play();
  await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
  const frame = new VideoFrame(video);
  const context = new OffscreenCanvas(120, 120).getContext("2d", { willReadFrequently: true });
  context.drawImage(frame, -100, -100);
  return [await crop(frame, [1, 0, 100, 0, 1, 100], [120, 120]), context.getImageData(0, 0, 120, 120).data];
}

export async function scaleRegion({ side, bytes, layout }) {
  const { open, frameOf } = await cropping();
  return (await open(frameOf(bytes, layout))).resample(2, 5, 30, 10, side, side, "none");
}
