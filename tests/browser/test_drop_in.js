export async function describeIndex() {
  const ours = await import("/dist/tasklib.mjs");
  const paths = Object.entries(window.tfTask)
    .filter(([, models]) => models.CustomModel || models.MovieReview)
    .flatMap(([task, models]) =>
      Object.entries(models).flatMap(([model, runtimes]) =>
        Object.keys(runtimes).map((runtime) => [task, model, runtime]),
      ),
    );
  const differs = (path) => {
    const [old, now] = [window.tfTask, ours].map((index) => path.reduce((at, key) => at?.[key], index));
    return (
      !ours.getModelLoadersByRuntime([old.metadata.runtime]).includes(now) ||
      !ours.getAllModelLoaders().includes(now) ||
      String(old.metadata.supportedTasks) !== String(now.metadata.supportedTasks)
    );
  };
  return [paths.filter(differs).map((path) => path.join(".")), paths.length];
}
