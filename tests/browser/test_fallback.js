export async function embed() {
  const sizes = {};
  const onProgress = ({ file, total }) => Object.assign(sizes, { [file.split("/").at(-1)]: total });
  const model = await tasklib.load("image-embedding", { onProgress });
  return { ...(await model.predict("/dist/samples/chelsea.png")), sizes, cached: await model.cached };
}
