export async function loadOnBothRuntimes({ name, given, sha256 }) {
  const [task, model] = name.split(".");
  const found = [await failure(tasklib[task][model].MediaPipe.load())];
  for (const runtime of ["MediaPipe", "TFLite"]) {
    const { classes, objects, mask, labels, sentimentLabels } = await (
      await tasklib[task][model][runtime].load({ sha256 })
    ).predict(given);
    const verdicts = Object.keys(sentimentLabels ?? {}).filter((label) => sentimentLabels[label].result);
    found.push(
      mask
        ? [...new Set(mask)].map((at) => labels[at])
        : ((objects ?? classes?.slice(0, 1))?.map((it) => it.className) ?? verdicts),
    );
  }
  return found;
}

export async function mobileNetOnTfjs({ options }) {
  return (await tasklib.ImageClassification.MobileNet.TFJS.load(options)).predict("/data/images/burger.jpg");
}

export async function loadFromHub({ labels }) {
  return (await tasklib.load("nl-classification", "hf:me/encoder@v2")).predict("A late goal.", { labels });
}
