"""Task x runtime x backend x page and worker, on real models. Each check is shared by several runtimes."""

import numpy as np
import onnxruntime
import pytest
from ai_edge_litert.interpreter import Interpreter
from PIL import Image

from scripts.loopback import DATA
from tests import goldens, matrix, references
from tests.goldens import IMAGE_SCORE

DEEPLAB_TFJS = "tfhub.dev/tensorflow/tfjs-model/deeplab/pascal/1/quantized/2/1/"
BURGER, PETS, RIDER = (
    f"/data/images/{name}" for name in ("burger-224.png", "cats_and_dogs.jpg", "segmentation_input_rotation0.jpg")
)
PRAISE = "This is the best movie I’ve seen in recent years. Strongly recommend it!"
WASTE = "What a waste of my time."


def burger_pixels():
    return np.asarray(Image.open(DATA / "images/burger-224.png").convert("RGB"), np.float32)[np.newaxis]


def check_mobilenet(result):
    bare = Interpreter(str(DATA / goldens.MOBILENET))
    bare.allocate_tensors()
    bare.set_tensor(bare.get_input_details()[0]["index"], burger_pixels() / 127.5 - 1)
    bare.invoke()
    best = bare.get_tensor(bare.get_output_details()[0]["index"]).max()
    assert result["classes"][0] == {"className": "cheeseburger", "score": pytest.approx(best, abs=IMAGE_SCORE)}


def check_shufflenet(result):
    bare = onnxruntime.InferenceSession(DATA / "onnx/shufflenet/shufflenet-v2-12-int8.onnx")
    pixels = ((burger_pixels() - matrix.SHUFFLENET["mean"]) / matrix.SHUFFLENET["std"]).astype(np.float32)
    weights = np.exp(bare.run(None, {"input": pixels.transpose(0, 3, 1, 2)})[0])
    assert result["classes"][0]["className"].endswith("cheeseburger")
    assert result["classes"][0]["score"] == pytest.approx(weights.max() / weights.sum(), abs=IMAGE_SCORE)


def check_yolox(result):
    goldens.check_same_objects(result["objects"], references.yolox(DATA / "images/cats_and_dogs.jpg"))


def check_horse(result):
    """Other weights than the published mask's, so they agree only broadly."""
    golden = Image.open(DATA / "images/segmentation_golden_rotation0.png")
    golden = golden.resize((result["width"], result["height"]), Image.Resampling.NEAREST)
    assert list(result["legend"]) == ["background", "horse", "person"]
    assert np.mean(np.asarray(golden).ravel() == np.multiply(result["mask"], 10)) >= 0.9


def check_verdict(result):
    published = pytest.approx([0.8131295442581177, 0.18687039613723755], abs=goldens.TEXT_SCORE)
    assert result["sentimentLabels"]["Positive"] == {"result": False, "probabilities": published}


def published(model):
    return lambda result: goldens.check(goldens.first_case(model), result)


CHECKS = {
    "mobilenet": ([BURGER], check_mobilenet),
    "shufflenet": ([BURGER], check_shufflenet),
    "ssd": ([PETS], published(goldens.SSD)),
    "yolox": ([PETS], check_yolox),
    "deeplab": ([RIDER], published(goldens.DEEPLAB)),
    "horse": ([RIDER], check_horse),
    "reviews": ([PRAISE], published(goldens.REVIEWS)),
    "verdict": ([WASTE], check_verdict),
}
CELLS = [
    pytest.param(row, backend, id=f"{row.check}-{row.runtime}-{backend}")
    for row in matrix.ROWS
    for backend in row.backends
]


@pytest.mark.parametrize(("row", "backend"), CELLS)
def test_cell(request, warm_page, data, publishers, row, backend):
    publishers.routes[DEEPLAB_TFJS] = data / "tfjs/deeplab_pascal"
    inputs, check = CHECKS[row.check]
    used, result = warm_page.run(
        """
        const loaded = await tasklib.load(task, model, options);
        return [loaded.backend, await loaded.predict(...inputs).finally(() => loaded.close())];
        """,
        task=row.task,
        model=f"{request.getfixturevalue('kserve')}/{row.model}" if row.runtime == "Remote" else row.model,
        options=row.options | {"runtime": row.runtime, "backend": backend},
        inputs=inputs,
    )
    assert used == backend
    check(result)
