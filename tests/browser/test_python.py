"""Python in someone else's Pyodide: the plain wheel through micropip, and runtimes from jsDelivr."""

import pytest
from pytest_pyodide import run_in_pyodide

from tests.contracts import host as host_contract
from tests.support import goldens


@run_in_pyodide
async def run_check(selenium, check, site):
    from tests.contracts import host as host_contract

    await getattr(host_contract, check)(site)


@pytest.mark.parametrize("check", host_contract.CHECKS)
def test_host_contract(python, site, check):
    run_check(
        python,
        check=check,
        site=site.url,
    )


@run_in_pyodide
async def predict_with(selenium, task, model, source, options, load_options):
    import tasklib

    async with await tasklib.load(task, model, **load_options) as loaded:
        return (await loaded.predict(source, **options)).to_dict()


@pytest.mark.parametrize("case", goldens.cases(whole_model=True))
def test_published_case(python, site, case):
    if "image" in case["input"]:
        site.routes["/case"] = goldens.picture_of(case)
    result = predict_with(
        python,
        task=goldens.task_of(case),
        model=f"{site.url}/data/models/{case['model']}",
        source=case["input"].get("text", f"{site.url}/case"),
        options=goldens.options_of(case),
        load_options=goldens.load_options_of(case),
    )
    goldens.check(case, result)


@run_in_pyodide
async def use_built_in_models(selenium, url):
    import js

    import tasklib

    detector = await tasklib.ObjectDetection.BlazeFace.TFLite.load()
    segmenter = await tasklib.load("image-segmentation", "Selfie")
    bitmap = await js.createImageBitmap(await (await js.fetch(url)).blob())
    try:
        await tasklib.load("object-detection", "absent.tflite")
    except tasklib.DownloadError as error:
        message = str(error)
    results = [await detector.predict(bitmap), await segmenter.predict(url)]
    return *(result.to_dict() for result in results), detector.backend, message


def test_built_in_models_from_jsdelivr(python, site):
    face, person, backend, message = use_built_in_models(
        python,
        url=f"{site.url}/dist/samples/astronaut.png",
    )
    goldens.check_astronaut_face(face)
    goldens.check_astronaut_mask(person)
    assert backend == "wasm"
    assert "/absent.tflite: HTTP 404" in message


@run_in_pyodide
async def stream_a_camera(selenium):
    import js

    import tasklib
    from tasklib.host.browser.javascript import to_js

    if not hasattr(js, "document"):  # A worker has no camera, and streams what it is given.
        import numpy

        source, stop = [numpy.zeros((9, 9), "u1")] * 3, lambda: None
    else:
        source = await js.navigator.mediaDevices.getUserMedia(to_js({"video": True}))
        stop = source.getTracks()[0].stop
    results = []
    async for result in (await tasklib.load("object-detection", "BlazeFace")).stream(source):
        results.append(type(result).__name__)
        if len(results) == 3:
            stop()
    return results


def test_a_camera_streams_into_python(python):
    results = stream_a_camera(python)
    assert results == ["DetectionResult"] * 3


@run_in_pyodide
async def run_without_await(selenium, url):
    import asyncio

    import js
    from pyodide.ffi import create_once_callable

    import tasklib

    with tasklib.sync.open_session(url) as session:
        total = session.run({"a": [[1, 2, 3]], "b": [[1, 1, 1]]})["sum"].tolist()
    refusal = asyncio.Future()

    def on_timer():  # A plain callback cannot be suspended.
        try:
            refusal.set_result(tasklib.sync.list_cache())
        except tasklib.BackendError as error:
            refusal.set_result(str(error))

    js.setTimeout(create_once_callable(on_timer))
    return total, await refusal


def test_without_await_where_the_browser_has_jspi(python, site, tiny):
    total, refusal = run_without_await(
        python,
        url=f"{site.url}/tiny/free.onnx",
    )
    assert total == [[2, 3, 4]]
    assert "Use `await`" in refusal
