export async function prepare() {
  document.body.innerHTML = "<img src=dist/samples/astronaut.png><canvas></canvas><video autoplay muted></video>";
  globalThis.logged = [];
  console.log = (...values) => globalThis.logged.push(...values);
}
