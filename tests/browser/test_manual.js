export async function addElements() {
  document.body.innerHTML = "<img src=photo.jpg><canvas></canvas><video autoplay muted></video>";
}
