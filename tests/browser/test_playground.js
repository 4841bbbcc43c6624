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

/** How many colours the astronaut's face has. */
export async function coloursOfFace() {
  const { data } = document.querySelector("canvas").getContext("2d").getImageData(200, 100, 50, 50);
  return new Set(new Uint32Array(data.buffer)).size;
}

export async function scrollTo({ selector }) {
  document.querySelector(selector).scrollIntoView({ block: "start" });
}

export async function scrolledBy() {
  return scrollY;
}

export async function dividerShare() {
  const split = getComputedStyle(document.querySelector(".compare")).getPropertyValue("--split");
  return Number.parseFloat(split) / document.querySelector(".viewport").clientWidth;
}
