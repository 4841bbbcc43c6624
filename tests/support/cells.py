"""Running one cell of the matrix of tasks, runtimes and backends. Each check is shared by several runtimes."""

from functools import partial

import numpy as np
import onnxruntime
import pytest
from ai_edge_litert.interpreter import Interpreter
from PIL import Image
from tokenizers import Tokenizer

from tests.support import goldens, landmarks, matrix, own_models, pictures, references, sounds
from tests.support.goldens import IMAGE_SCORE
from tools.harness.exports import converted, minilm
from tools.harness.loopback import DATA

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
    scores = bare.get_tensor(bare.get_output_details()[0]["index"])
    score = pytest.approx(scores.max(), abs=IMAGE_SCORE)
    assert result["classes"][0] == {"className": "cheeseburger", "score": score, "classIndex": scores.argmax()}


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


def check_kitten(result):
    """The `ultralytics` package finds this one at 0.86."""
    goldens.check_same_objects(result["objects"][:1], [references.found("cat", 0.86, (625, 144, 288, 456))])
    assert 0.4 < np.mean(result["objects"][0]["mask"]["data"]) < 0.9


def check_verdict(result):
    published = pytest.approx([0.8131295442581177, 0.18687039613723755], abs=goldens.TEXT_SCORE)
    assert result["sentimentLabels"]["Positive"] == {"result": False, "probabilities": published}


def check_topic(result):
    assert result["classes"][0]["className"] == "films"


def check_meaning(result, gelu_approximation="0"):
    ids = np.array([Tokenizer.from_file(str(minilm() / "tokenizer.json")).encode(WASTE).ids])
    ids = ids[:, ids[0] != 0]  # The file asks for padding.
    feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    settings = onnxruntime.SessionOptions()
    settings.add_session_config_entry("optimization.enable_gelu_approximation", gelu_approximation)
    session = onnxruntime.InferenceSession(minilm() / "onnx/model_quantized.onnx", settings)
    mean = session.run(None, feed)[0][0].mean(axis=0)
    assert np.dot(result["embedding"], mean) / np.linalg.norm(mean) == pytest.approx(1, abs=0.01)


def check_names(result):
    found = [(entity["className"], entity["text"], entity["startIndex"]) for entity in result["entities"]]
    assert found == [("PER", "Wolfgang", 14), ("LOC", "Berlin", 37)]  # The emoji takes two units of UTF-16.


def check_likeness(result):
    scaled = (burger_pixels()[0] - matrix.SHUFFLENET["mean"]) / matrix.SHUFFLENET["std"]
    feed = {"pixel_values": scaled.transpose(2, 0, 1)[np.newaxis].astype(np.float32)}
    [[bare]] = onnxruntime.InferenceSession(converted("dinov2") / "onnx/model.onnx").run(None, feed)
    assert np.dot(result["embedding"], bare) / np.linalg.norm(bare) > 0.9  # The model's own files crop the picture.


def check_transcript(result):
    assert sounds.words(result["text"]) == sounds.said("jfk.wav")
    assert result["language"] == "en"


def check_scorn(result):
    assert [verdict["result"] for verdict in result["sentimentLabels"].values()] == [True, False]


def check_answer(result):
    assert result["answers"][0]["text"] == "whale oil"


def face():
    return Image.open(pictures.ASTRONAUT).crop((180, 80, 276, 176))


def check_sharper(result):
    bicubic = face().resize((48, 48)).resize((96, 96), Image.Resampling.BICUBIC)
    assert pictures.psnr(pictures.rgba(result), face()) > pictures.psnr(bicubic, face())


def check_pair(result):
    assert pictures.psnr(pictures.rgba(result), own_models.published_pair()[1]) >= 40


def published(model):
    return lambda result: goldens.check(goldens.first_case(model), result)


def near_the_published_points(kind):
    def check(result):
        assert landmarks.error(kind, result) <= landmarks.tolerance(kind, {})

    return [f"/data/landmarks/{landmarks.PHOTOS[kind]}"], check


CHECKS = {
    "mesh": near_the_published_points("face"),
    "hands": near_the_published_points("hand"),
    "pose": near_the_published_points("pose"),
    "person": (["/data/landmarks/pose.jpg"], lambda result: landmarks.check_person(*result["objects"])),
    "mobilenet": ([BURGER], check_mobilenet),
    "shufflenet": ([BURGER], check_shufflenet),
    "ssd": ([PETS], published(goldens.SSD)),
    "yolox": ([PETS], check_yolox),
    "deeplab": ([RIDER], published(goldens.DEEPLAB)),
    "horse": ([RIDER], check_horse),
    "kitten": ([PETS], check_kitten),
    "reviews": ([PRAISE], published(goldens.REVIEWS)),
    "verdict": ([WASTE], check_verdict),
    "topic": ([PRAISE], check_topic),
    "meaning": ([WASTE], check_meaning),
    "names": (["😀 My name is Wolfgang and I live in Berlin"], check_names),
    "likeness": ([BURGER], check_likeness),
    "bark": (["/data/audio/dog_bark.wav"], lambda result: sounds.check_yamnet(result, "dog_bark.wav")),
    "transcript": (["/data/audio/jfk.flac"], check_transcript),
    "scorn": ([WASTE], check_scorn),
    "answer": (["What did the lamp burn?", "Until 1902 the lamp burned whale oil, and then gas."], check_answer),
    "sharper": (["/face.png"], check_sharper),
    "pair": (["/pair.png"], check_pair),
}
ON_WASM = {"meaning": ([WASTE], partial(check_meaning, gelu_approximation="1"))}
"""The oracle needs the backend's own setting, since the least difference makes an int8 model round otherwise."""


def cells(rows, *, on_gpu):
    """Run a test for each backend of each row: those on the GPU, or the others."""
    named = [
        pytest.param(row, backend, id=f"{row.check}-{row.runtime}-{backend}")
        for row in rows
        for backend in row.backends
        if backend.startswith("webg") == on_gpu
    ]
    return pytest.mark.parametrize(("row", "backend"), named)


def check_cell(page, row, backend, server=""):
    inputs, check = (CHECKS | ON_WASM if backend == "wasm" else CHECKS)[row.check]
    used, result = page.run(
        """
        const loaded = await tasklib.load(task, model, options);
        return [loaded.backend, await loaded.predict(...inputs).finally(() => loaded.close())];
        """,
        task=row.task,
        model=server + row.model,
        options=row.options | {"runtime": row.runtime, "backend": backend},
        inputs=inputs,
    )
    assert used == backend
    check(result)
