"""The ways to name a model, models that lack metadata, and what goes wrong."""

import asyncio
import gc
import hashlib
import tracemalloc

import pytest

import tasklib
from tasklib import BackendError, DownloadError, InputError, ModelError
from tests.support import goldens
from tests.support.goldens import DEEPLAB, MOBILENET, REVIEWS, SSD

Classifier = tasklib.ImageClassification.CustomModel.TFLite
LABELS = "labels/mobilenet_v2_1.0_224_quant/labels.txt"
BARE = "models/mobilenet_v1_0.25_224_1_default_1.tflite"


@pytest.fixture
def burger(data):
    return data / "images/burger.jpg"


@pytest.mark.parametrize("form", ["path", "text", "bytes", "buffer", "url", "url with a space"])
async def test_a_model_loads_from_any_form(data, site, burger, form):
    site.routes["/my models/é"] = path = data / MOBILENET
    forms = {
        "path": path,
        "text": str(path),
        "bytes": path.read_bytes(),
        "buffer": bytearray(path.read_bytes()),
        "url": f"{site.url}/data/{MOBILENET}?token=1",
        "url with a space": f"{site.url}/my models/é",
    }
    model = await tasklib.load("image-classification", forms[form])
    assert (await model.predict(burger)).classes[0].class_name == "cheeseburger"
    assert model.backend == "cpu"


async def test_progress_ends_at_the_size_of_the_file(data, site):
    reports = []
    await Classifier.load(model=f"{site.url}/data/{MOBILENET}", on_progress=reports.append)
    size = (data / MOBILENET).stat().st_size
    assert reports[-1] == tasklib.Progress(f"{site.url}/data/{MOBILENET}", size, size)
    assert reports[0].loaded < size


async def test_a_bare_file_names_all_that_it_lacks(data):
    with pytest.raises(ModelError, match=r"default_1.tflite: .*Pass `labels`, `mean` and `std`"):
        await Classifier.load(model=data / BARE)
    with pytest.raises(ModelError, match="Pass `std` to"):
        await Classifier.load(model=data / BARE, labels=data / LABELS, mean=127.5)
    with pytest.raises(ModelError, match="Pass `labels` and `vocab`"):
        await tasklib.load("nl-classification", data / "models/movie_review.tflite")


async def test_a_bare_file_then_agrees_with_its_described_twin(data, burger):
    bare = await Classifier.load(model=data / BARE, labels=data / LABELS, mean=127.5, std=[127.5] * 3)
    described = await Classifier.load(model=data / MOBILENET)
    assert await bare.predict(burger) == await described.predict(burger)


@pytest.mark.parametrize("scaling", [{}, {"mean": 127.5, "std": 127.5}, {"mean": 0, "std": 1}])
async def test_quantised_logits_become_probabilities(data, burger, scaling):
    model = await Classifier.load(
        model=data / "models/mobilenet_v2_1.0_224_quant.tflite", labels=data / LABELS, **scaling
    )
    classes = (await model.predict(burger)).classes
    assert classes[0].class_name == "cheeseburger"
    assert sum(found.score for found in classes) == pytest.approx(1, abs=1e-4)


async def test_a_bare_detector_and_a_bare_text_model_give_the_published_results(data):
    labels = data / "labels/ssd_mobilenet_v1/labelmap.txt"
    detector = await tasklib.load("object-detection", data / "models/ssd_mobilenet_v1.tflite", labels=labels)
    result = await detector.predict(data / "images/cats_and_dogs.jpg", max_results=4)
    goldens.check(goldens.first_case(SSD), result.to_dict())

    files = {name: data / f"labels/movie_review/{name}.txt" for name in ("labels", "vocab")}
    bare = (data / REVIEWS).read_bytes().replace(b"TFLITE_METADATA", b"SOMETHING_OTHER")
    reader = await tasklib.load("nl-classification", bare, lowercase=False, **files)
    case = goldens.first_case(REVIEWS)
    goldens.check(case, (await reader.predict(case["input"]["text"])).to_dict())


@pytest.mark.parametrize(
    ("task", "model"),
    [
        (task, model)
        for task, fitting in [
            ("image-classification", MOBILENET),
            ("object-detection", SSD),
            ("image-segmentation", DEEPLAB),
            ("nl-classification", REVIEWS),
        ]
        for model in (MOBILENET, SSD, DEEPLAB, REVIEWS)
        if model != fitting
    ],
)
async def test_a_model_of_another_task_is_refused(data, task, model):
    with pytest.raises(ModelError, match=f"{model.removeprefix('models/')}: it is not made for this task"):
        await tasklib.load(task, data / model)


async def test_wrong_and_missing_files(data, site, burger):
    whole = (data / MOBILENET).read_bytes()
    for model, kind, message in [
        (burger, ModelError, "burger.jpg: this is not a model"),
        (b"", ModelError, "empty"),
        (b"<!DOCTYPE html><p>Sign in", ModelError, "web page"),
        (b"version https://git-lfs.github.com/spec/v1", ModelError, "Git LFS"),
        (whole[: len(whole) // 2], ModelError, "damaged or cut off"),
        (data / "models/test_model_nl_classifier.tflite", ModelError, "CUSTOM_OP_STRING_TO_FLOATS"),
        ("absent.tflite", DownloadError, "absent.tflite: No such file"),
        (f"{site.url}/absent.tflite", DownloadError, "absent.tflite: HTTP 404"),
        (None, InputError, "Pass `model`"),
    ]:
        with pytest.raises(kind, match=message):
            await Classifier.load(model=model)
    assert (await (await Classifier.load(model=whole)).predict(burger)).classes[0].class_name == "cheeseburger"


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"max_result": 3}, InputError, "`max_result` is not an option of load. Did you mean `max_results`"),
        ({"colour": 3}, InputError, "It takes `model`"),
        ({"max_results": 0}, InputError, "`max_results` must be a whole number above 0, not 0"),
        ({"score_threshold": 50}, InputError, "from 0 to 1, not 50"),
        ({"mean": [1, 2]}, ModelError, "1 or 3 values"),
        ({"std": 0}, ModelError, "no zero"),
        ({"labels": ["cat", "dog"]}, ModelError, "scores 1001 classes, but has 2 labels"),
        ({"labels": "absent.txt"}, DownloadError, "absent.txt"),
        ({"sha256": "0" * 64}, DownloadError, "changed or damaged"),
        ({"backend": "webgpu"}, BackendError, "What works here: cpu"),
    ],
)
async def test_wrong_options(data, options, kind, message):
    with pytest.raises(kind, match=message):
        await Classifier.load(model=data / MOBILENET, **options)


async def test_a_model_works_after_wrong_calls_until_it_is_closed(data, burger):
    digest = hashlib.sha256((data / MOBILENET).read_bytes()).hexdigest().upper()
    model = await Classifier.load(model=data / MOBILENET, sha256=digest, max_results=2)
    for inputs, options, message in [
        ([burger], {"threshold": 0.5}, "Did you mean `score_threshold`"),
        ([burger], {"allowlist": ["cheesburger"]}, "Did you mean `cheeseburger`"),
        (["absent.jpg"], {}, "absent.jpg"),
        ([data / LABELS], {}, "labels.txt: It is not a picture"),
        ([42], {}, "got int"),
        ([], {}, "takes the image"),
    ]:
        with pytest.raises(InputError, match=message):
            await model.predict(*inputs, **options)
    assert len((await model.predict(burger)).classes) == 2
    assert len((await model.predict(burger, max_results=4)).classes) == 4
    model.close()
    model.close()
    with pytest.raises(ModelError, match="closed"):
        await model.predict(burger)


async def test_batches_streams_and_overlapping_calls_keep_their_order(data):
    photos = [data / "images" / name for name in ("burger.jpg", "sparrow.png", "cats_and_dogs.jpg")] * 3
    model = await Classifier.load(model=data / MOBILENET, max_results=3)
    one_by_one = [await model.predict(photo) for photo in photos]

    async def arriving():
        for photo in photos:
            yield photo

    assert len({result.classes[0].class_name for result in one_by_one}) == 3
    assert await model.predict_batch(photos) == one_by_one
    assert await asyncio.gather(*map(model.predict, photos)) == one_by_one
    assert [result async for result in model.stream(photos)] == one_by_one
    assert [result async for result in model.stream(arriving())] == one_by_one
    with pytest.raises(InputError, match="list of inputs"):
        await model.predict_batch("burger.jpg")


async def test_a_closed_model_lets_go_of_its_file(data):
    path = data / goldens.SSD
    (await tasklib.load("object-detection", path)).close()  # Its modules are imported now.
    tracemalloc.start()
    model = await tasklib.load("object-detection", path)
    model.close()
    await asyncio.get_running_loop().shutdown_default_executor()  # A thread holds its last call for a moment.
    gc.collect()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < path.stat().st_size / 4
