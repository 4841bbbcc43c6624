export async function useToyTask() {
  const model = await tasklib.Caption.CustomModel.ONNX.load({ model: "/toy/model/", mean: 0, std: 255 });
  const image = await photo("/toy/red.png");
  const [result, inputs] = [
    await model.predict("😀", image),
    [
      ["a", image],
      ["a", image],
    ],
  ];
  const [one, other] = [model.stream(inputs), model.stream(inputs)];
  const streamed = [await one.next(), await other.next(), await one.next()].map(({ value }) => value);
  const canvas = new OffscreenCanvas(9, 9);
  tasklib.draw(canvas, result);
  return [
    result,
    result.scores.constructor.name,
    [...streamed, ...(await model.predictBatch(inputs))].map(({ data }) => data[0]),
    canvas.getContext("2d").getImageData(0, 0, 9, 9).data.some(Boolean),
  ];
}
