"""The built-in models, at their published addresses, which a loopback server answers for."""

import unicodedata
from importlib.util import find_spec

import pytest
from PIL import Image

import tasklib
from tests.support import goldens
from tests.support.goldens import DEEPLAB, MOBILENET, REVIEWS, SSD
from tests.support.pictures import ASTRONAUT

GCS = "storage.googleapis.com"
VISION = f"{GCS}/mediapipe-assets/tasks/testdata/vision"


async def test_blazeface(publishers):
    model = await tasklib.ObjectDetection.BlazeFace.TFLite.load()
    goldens.check_astronaut_face((await model.predict(ASTRONAUT)).to_dict())
    assert not (await model.predict(Image.new("RGB", (64, 64), "grey"))).objects


async def test_blazeface_undoes_its_letterbox(publishers):
    model = await tasklib.load("object-detection", "BlazeFace")
    narrow = Image.open(ASTRONAUT).crop((64, 0, 448, 512)).resize((768, 1024))
    goldens.check_astronaut_face((await model.predict(narrow)).to_dict(), shift=(-128, 0), scale=2)


async def test_selfie(publishers):
    if find_spec("ai_edge_litert"):
        model = await tasklib.ImageSegmentation.Selfie.TFLite.load()
        goldens.check_astronaut_mask((await model.predict(ASTRONAUT)).to_dict())
    else:  # tflite-runtime lacks one of its operators.
        with pytest.raises(tasklib.ModelError, match="Convolution2DTransposeBias"):
            await tasklib.ImageSegmentation.Selfie.TFLite.load()


@pytest.mark.parametrize(
    ("address", "file"),
    [(f"{VISION}/{SSD.removeprefix('models/')}", SSD), (f"{GCS}/mediapipe-assets/deeplabv3.tflite", DEEPLAB)],
)
async def test_default_models(data, publishers, address, file):
    publishers.routes[address] = data / file
    case = goldens.first_case(file)
    model = await tasklib.load(goldens.task_of(case))
    goldens.check(case, (await model.predict(goldens.picture_of(case), **goldens.options_of(case))).to_dict())

    await tasklib.clear_cache()
    publishers.routes[address] = data / MOBILENET
    with pytest.raises(tasklib.DownloadError, match="sha256"):
        await tasklib.load(goldens.task_of(case))


@pytest.mark.parametrize(
    ("options", "address"),
    [
        ({}, f"{GCS}/tfweb/models/mobilenet_v1_1.0_224_1_metadata_1.tflite"),
        ({"alpha": 0.5}, f"{GCS}/tfweb/models/mobilenet_v1_0.50_224_1_metadata_1.tflite"),
        ({"alpha": 0.5}, f"{GCS}/tfweb/models/mobilenet_v1_0.5_224_1_metadata_1.tflite"),
        ({"version": 2, "alpha": 1}, f"{GCS}/tfweb/models/mobilenet_v2_1.0_224_1_metadata_1.tflite"),
        ({"alpha": 0.25}, f"{VISION}/mobilenet_v1_0.25_224_1_metadata_1.tflite"),  # The second mirror.
    ],
)
async def test_mobilenet_variants(data, publishers, options, address):
    publishers.routes[address] = data / MOBILENET
    model = await tasklib.ImageClassification.MobileNet.TFLite.load(**options)
    assert (await model.predict(data / "images/burger.jpg")).classes[0].class_name == "cheeseburger"


async def test_a_variant_that_is_not_published():
    with pytest.raises(tasklib.InputError, match=r"not published with `alpha` 0\.5 and `version` 2"):
        await tasklib.ImageClassification.MobileNet.TFLite.load(version=2, alpha=0.5)
    with pytest.raises(tasklib.InputError, match="`version` must be 1 or 2, not 3"):
        await tasklib.ImageClassification.MobileNet.TFLite.load(version=3)


async def test_movie_review_and_its_threshold(data, publishers):
    publishers.routes[f"{GCS}/tfweb/models/movie_review_sentiment_classification.tflite"] = data / REVIEWS
    model = await tasklib.SentimentDetection.MovieReview.TFLite.load(threshold=0.8, lowercase=False)
    published = [0.8131295442581177, 0.18687039613723755]

    assert (await model.predict("What a waste of my time.")).sentiment_labels == {
        "negative": tasklib.Sentiment(True, pytest.approx(published[::-1], abs=1e-4)),
        "positive": tasklib.Sentiment(False, pytest.approx(published, abs=1e-4)),
    }
    unsure = await model.predict("What a waste of my time.", threshold=0.9)
    assert [sentiment.result for sentiment in unsure.sentiment_labels.values()] == [None, None]


async def test_the_end_of_a_long_text_counts(data):
    model = await tasklib.load("nl-classification", data / REVIEWS)
    results = await model.predict_batch(["the film " * 150 + end * 300 for end in ("wonderful ", "awful ")])
    assert [result.classes[0].class_name for result in results] == ["Positive", "Negative"]


async def test_capitals_do_not_hide_a_word(data):
    model = await tasklib.load("nl-classification", data / goldens.OTHER_REVIEWS)
    as_published = await tasklib.load("nl-classification", data / goldens.OTHER_REVIEWS, lowercase=False)
    expected = await as_published.predict("worst film of the year.")
    assert expected.classes[0].class_name == "Negative"
    assert expected.classes[0].score > 0.98
    assert await model.predict_batch(["Worst film of the year.", "WORST FILM OF THE YEAR."]) == [expected] * 2


async def test_accents_count_the_same_composed_and_apart(data):
    model = await tasklib.load("nl-classification", data / goldens.REVIEWS)
    text = "a naïve café scene, and a waste of my time"
    assert await model.predict(unicodedata.normalize("NFD", text)) == await model.predict(text)
