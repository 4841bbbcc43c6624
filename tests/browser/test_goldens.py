"""Real models through the real dist/, with Python in a worker and in the page."""

import re

import pytest

from tests.support import goldens
from tests.support.pages import in_camel_case
from tests.support.scripts import Scripts

scripts = Scripts(__file__)

pytestmark = pytest.mark.core


@pytest.mark.parametrize("case", goldens.cases(whole_model=True))
def test_published_case(warm_page, site, case):
    if "image" in case["input"]:
        site.routes["/case"] = goldens.picture_of(case)
    results = warm_page.run(
        scripts.predictCase,
        task=goldens.task_of(case),
        file=case["model"],
        loadOptions=goldens.load_options_of(case),
        text=case["input"].get("text"),
        options=in_camel_case(goldens.options_of(case)),
    )
    for result in results:
        goldens.check(case, result)


def test_blazeface_and_selfie(warm_page):
    face, person = warm_page.run(scripts.faceAndSelfie)
    goldens.check_astronaut_face(face)
    goldens.check_astronaut_mask(person)


def test_sentiment(warm_page, data):
    sure, unsure = warm_page.run(
        scripts.sentiment,
        url=f"/data/{goldens.REVIEWS}",
        text="What a waste of my time.",
    )
    probabilities = pytest.approx([0.8131295442581177, 0.18687039613723755], abs=goldens.TEXT_SCORE)
    assert sure["sentimentLabels"]["Positive"] == {"result": False, "probabilities": probabilities}
    assert unsure["sentimentLabels"]["Positive"] == {"result": None, "probabilities": probabilities}


def test_errors_are_clear_and_the_next_call_works(warm_page):
    failures, result = warm_page.run(scripts.provokeErrors)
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
        scripts.afterUnknownOperator,
        url=f"/data/{goldens.REVIEWS}",
        text=goldens.first_case(goldens.REVIEWS)["input"]["text"],
    )
    assert re.match("ModelError: .*CUSTOM_OP_STRING_TO_FLOATS", message), message
    goldens.check(goldens.first_case(goldens.REVIEWS), result)


def test_a_canvas_is_read_at_the_moment_of_the_call(warm_page):
    counts = warm_page.run(scripts.predictThenRepaint)
    assert counts == [1, 0] * 5
