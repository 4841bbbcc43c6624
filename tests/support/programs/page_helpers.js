/** The globals that a test's page has beside `tasklib`. */

globalThis.photo = async (src) => {
  const image = Object.assign(new Image(), { src });
  await image.decode();
  return image;
};

globalThis.failure = (promise) =>
  promise.then(
    () => "no error",
    (error) => `${error.name}: ${error.message}`,
  );
