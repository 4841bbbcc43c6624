"""Real models through the real dist/, with Python in a worker and in the page."""

import re

import pytest

from tests.support import goldens
from tests.support.pages import in_camel_case

pytestmark = pytest.mark.core


@pytest.mark.parametrize("case", goldens.cases(whole_model=True))
def test_published_case(warm_page, site, case):
    if "image" in case["input"]:
        site.routes["/case"] = goldens.picture_of(case)
    results = warm_page.run(
        """
        const model = await tasklib.load(task, `/data/models/${file}`, loadOptions);
        const input = text ?? (await photo(`/case?${Math.random()}`));
        // The first call sends a picture whole, and later ones scale it in the page.
        const results = [await model.predict(input, options), await model.predict(input, options)];
        if (!text) results.push(await model.predict("/case", options));
        model.cleanUp();
        return results;
        """,
        task=goldens.task_of(case),
        file=case["model"],
        loadOptions=goldens.load_options_of(case),
        text=case["input"].get("text"),
        options=in_camel_case(goldens.options_of(case)),
    )
    for result in results:
        goldens.check(case, result)


def test_blazeface_and_selfie(warm_page):
    face, person = warm_page.run("""
        const image = await photo("/dist/samples/astronaut.png");
        const entries = [tasklib.ObjectDetection.BlazeFace.TFLite, tasklib.ImageSegmentation.Selfie.TFLite];
        return Promise.all(entries.map(async (entry) => (await entry.load()).predict(image)));
    """)
    goldens.check_astronaut_face(face)
    goldens.check_astronaut_mask(person)


def test_sentiment(warm_page, data):
    sure, unsure = warm_page.run(
        """
        const bytes = await (await fetch(url)).arrayBuffer();
        const model = await tasklib.SentimentDetection.CustomModel.TFLite.load({ model: bytes, lowercase: false });
        return [await model.predict(text), await model.predict(text, { threshold: 0.9 })];
        """,
        url=f"/data/{goldens.REVIEWS}",
        text="What a waste of my time.",
    )
    probabilities = pytest.approx([0.8131295442581177, 0.18687039613723755], abs=goldens.TEXT_SCORE)
    assert sure["sentimentLabels"]["Positive"] == {"result": False, "probabilities": probabilities}
    assert unsure["sentimentLabels"]["Positive"] == {"result": None, "probabilities": probabilities}


def test_errors_are_clear_and_the_next_call_works(warm_page):
    failures, result = warm_page.run("""
        const { CustomModel, BlazeFace } = tasklib.ObjectDetection;
        const image = await photo("/dist/samples/astronaut.png");
        const [model, closed] = [await BlazeFace.TFLite.load(), await BlazeFace.TFLite.load()];
        closed.cleanUp();
        closed.cleanUp();
        const failures = await Promise.all([
          CustomModel.TFLite.load({ model: "/dist/samples/astronaut.png" }),
          CustomModel.TFLite.load({ model: "absent.tflite" }),
          CustomModel.TFLite.load(),
          BlazeFace.TFLite.load({ maxResult: 1 }),
          BlazeFace.TFLite.load({ max_results: 1 }),
          BlazeFace.TFLite.load({ backend: "webgl" }),
          tasklib.load("image-classification", "Nonesuch"),
          tasklib.load("juggling"),
          model.predict(image, { scoreThreshold: "high" }),
          model.predict(image, { maxResults: () => 1 }),
          model.predict(document.body),
          model.predict(new Image()),
          model.predict(image, { signal: AbortSignal.abort() }),
          closed.predict(image),
        ].map(failure));
        return [failures, await model.predict(image)];
    """)
    patterns = [
        "ModelError: astronaut.png: this is not a model",
        "DownloadError: .*/absent.tflite: HTTP 404",
        "InputError: .*Pass `model`",
        "InputError: `maxResult` is not an option of load. Did you mean `maxResults`",
        "InputError: .*write `maxResults`",
        "BackendError: TFLite cannot run on 'webgl'.* What works here: wasm",
        "DownloadError: .*Nonesuch",
        'InputError: "juggling" is not a task',
        "InputError: `scoreThreshold` must be a number from 0 to 1",
        "InputError: .*not plain data",
        "InputError: Expected a picture, got HTMLBodyElement",
        "InputError: The picture has no pixels",
        "AbortError",
        "ModelError: .*closed",
    ]
    for pattern, message in zip(patterns, failures, strict=True):
        assert re.match(pattern, message), message
    goldens.check_astronaut_face(result)


def test_an_unknown_operator_is_named_and_harms_no_later_model(warm_page, data):
    message, result = warm_page.run(
        """
        const odd = "/data/models/test_model_nl_classifier.tflite";
        const message = await failure(tasklib.load("nl-classification", odd));
        return [message, await (await tasklib.load("nl-classification", url, { lowercase: false })).predict(text)];
        """,
        url=f"/data/{goldens.REVIEWS}",
        text=goldens.first_case(goldens.REVIEWS)["input"]["text"],
    )
    assert re.match("ModelError: .*CUSTOM_OP_STRING_TO_FLOATS", message), message
    goldens.check(goldens.first_case(goldens.REVIEWS), result)


def test_a_canvas_is_read_at_the_moment_of_the_call(warm_page):
    counts = warm_page.run("""
        const model = await tasklib.load("object-detection", "BlazeFace");
        const image = await photo("/dist/samples/astronaut.png");
        const context = new OffscreenCanvas(512, 512).getContext("2d");
        const burst = () => Promise.all([true, false, true, false].map((withFace) => {
          withFace ? context.drawImage(image, 0, 0) : context.fillRect(0, 0, 512, 512);
          return model.predict(context.canvas);
        }));
        const batch = await model.predictBatch([image, context.canvas]);
        return [...batch, ...(await burst()), ...(await burst())].map(({ objects }) => objects.length);
    """)
    assert counts == [1, 0] * 5
