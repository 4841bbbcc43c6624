"""A load's settings and credentials in a browser."""

import re

import pytest
from pytest_pyodide import run_in_pyodide

from tests.contracts import loading as loading_contract
from tests.support import faults, goldens, sounds
from tests.support.pages import FIND_FACE
from tests.support.scripts import Scripts
from tools.harness.downloads import DIST

scripts = Scripts(__file__)


@run_in_pyodide
async def run_check(selenium, check, site):
    import tasklib
    from tests.contracts import loading

    for file in await tasklib.list_cache():
        if file.url.startswith(site):  # The runtime stays, since it is fetched only once.
            await tasklib.clear_cache(file.url)
    await getattr(loading, check)(site)


@pytest.mark.parametrize("check", loading_contract.CHECKS)
def test_contract(python, hosts, publishers, check):
    run_check(python, check, hosts)


@pytest.mark.core
def test_headers_open_a_private_checkpoint(page, hosts):
    labels = page.run(
        "return (await tasklib.load('nl-classification', '/hosts/private/checkpoint/', { headers })).labels",
        headers=loading_contract.SECRET,
    )
    assert labels == ["no", "yes"]


@pytest.mark.core
def test_once_it_is_cached_a_model_needs_no_server(page, site):
    assert page.run("return (await tasklib.load('object-detection', 'BlazeFace')).cached") is True
    site.routes |= {"/dist/npm/": 503, "/dist/pyodide/": 503}
    result = page.run(scripts.findInNewFrame)
    goldens.check_astronaut_face(result)


def test_a_model_is_not_cached_where_storage_is_full(page):
    is_cached = page.run(scripts.cachedWithFullStorage)
    assert is_cached is False


def test_configuring_during_a_load_leaves_it_alone(page):
    result, message = page.run(scripts.configureDuringLoad)
    goldens.check_astronaut_face(result)
    assert "/elsewhere/" in message


def test_a_built_in_name_beside_model(page, hosts):
    by_name, by_entry = page.run(scripts.embedBothWays)
    assert by_name == by_entry


def test_a_sounds_url_is_tried_again_and_has_a_time_limit(warm, site, data):
    clip = (data / "audio/dog_bark.wav").read_bytes()
    site.routes["/flaky.wav"] = faults.in_turn(faults.answer(status=503), faults.answer(clip))
    site.routes["/stalled.wav"] = faults.stall
    result, message = warm.run(
        scripts.classifyUnreliableUrls,
        yamnet=f"/data/{sounds.YAMNET}",
    )
    sounds.check_yamnet(result, "dog_bark.wav")
    assert re.match("InputError: .*sent nothing for 1 s", message)


def test_the_hub_gets_no_referrer(page, publishers, tiny):
    def record(handler):
        referrers.append(handler.headers["Referer"])
        faults.answer((tiny / "free.onnx").read_bytes())(handler)

    referrers, publishers.routes["huggingface.co/owner/name/resolve/main/model.onnx"] = [], record
    page.run("await tasklib.openSession('hf:owner/name', { file: 'model.onnx' })")
    assert referrers == [None]


@pytest.mark.parametrize("context", ["worker", "page"])
def test_a_tab_that_outlives_an_upgrade_says_to_reload(page, site, context):
    [build] = re.findall(rb'build:"([0-9a-f]{8})"', (DIST / "tasklib.js").read_bytes())
    site.routes["/dist/python.mjs"] = (DIST / "python.mjs").read_bytes().replace(build, b"0" * 8)
    page.run("tasklib.configure({ context })", context=context)
    with pytest.raises(Exception, match="BackendError: .*Reload the page"):
        page.run(FIND_FACE)
