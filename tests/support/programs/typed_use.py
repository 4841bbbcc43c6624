# ruff: noqa: F821 (mypy knows reveal_type)
import tasklib


async def use() -> None:
    model = await tasklib.ImageClassification.MobileNet.TFJS.load(alpha=0.5, labels="labels.txt")
    reveal_type(await model.predict("a.png", max_results=3))
    await tasklib.load("super-resolution", "Esrgan", scale=4)
    await tasklib.load("super-resolution", backend="gpuu")  # type: ignore[arg-type]
    await model.predict("a.png", max_result=3)  # type: ignore[call-arg]
