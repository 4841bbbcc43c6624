export async function mountAndUnmount() {
  await import("/out.js");
  while (!document.body.innerText.includes("Faces: 1")) await new Promise((resolve) => setTimeout(resolve, 50));
  window.root.unmount();
  await new Promise((resolve) => setTimeout(resolve));
  return failure(window.model.predict("/dist/samples/astronaut.png"));
}
