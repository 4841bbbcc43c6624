/** An app's own worker. Its query says where tasklib is, and where Python shall run. */

const query = new URLSearchParams(location.search);
const { configure, ObjectDetection } = await import(query.get("library"));
configure({ context: query.get("context") });
ObjectDetection.BlazeFace.TFLite.load()
  .then((model) => model.predict("../dist/samples/astronaut.png"))
  .then(postMessage, (error) => postMessage(String(error)));
