// biome-ignore-all lint/correctness/noUndeclaredVariables: The checks run after a block of the manual, and see its variables.

export async function addElements() {
  document.body.innerHTML = "<img src=photo.jpg><canvas></canvas><video autoplay muted></video>";
}

export function foundAndSaved() {
  return matches[0].position === 0 && saved.length > 1536;
}

export function heardAndStopped() {
  return !microphone.active && document.body.innerText.length > 0;
}

export function classified() {
  return classes.length === 3 && /cat|tabby/.test(results[1].classes[0].className);
}

export function drewTheVideo() {
  return canvas.width === video.videoWidth && canvas.width > 0;
}

export function cutOut() {
  const alpha = (x, y) => canvas.getContext("2d").getImageData(x, y, 1, 1).data[3];
  return alpha(227, 130) > alpha(30, 60) + 200;
}

export async function cachedTheRuntime() {
  return (await tasklib.listCache()).some(({ url }) => url.includes("litert"));
}

export function added() {
  return String(sum.data) === "2,4,6";
}
