"""A load's settings and credentials on CPython."""

import pytest

import tasklib
from tasklib.cli import main
from tasklib.interpreter import tools
from tests.contracts import loading as loading_contract
from tests.contracts.loading import PETS, labels_of
from tests.support.catalog import address_of
from tests.support.faults import answer
from tools.harness.downloads import BUILD


def files_with(text, folder):
    return [path for path in folder.rglob("*") if path.is_file() and text in path.read_bytes()]


@pytest.mark.parametrize("check", loading_contract.CHECKS)
async def test_contract(hosts, check):
    await getattr(loading_contract, check)(hosts)


async def test_the_hubs_token_opens_a_gated_model_and_stays_out_of_the_cache(hosts, cache, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"{hosts}/hosts/hub")
    monkeypatch.setenv("HF_TOKEN", "s3cret")
    assert await labels_of("hf:owner/gated") == PETS
    assert await tasklib.list_cache()
    assert files_with(b"s3cret", cache) == []


async def test_the_hubs_token_goes_to_no_other_origin(hosts, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "s3cret")
    with pytest.raises(tasklib.DownloadError, match="HTTP 401"):
        await labels_of(f"{hosts}/hosts/private/")


@pytest.mark.slow
def test_the_hubs_token_stays_out_of_a_vendored_folder(publishers, zero_shot, cache, tmp_path, monkeypatch):
    def record(handler):
        tokens.append(handler.headers["Authorization"])
        answer((zero_shot / "config.json").read_bytes())(handler)

    tokens, folder = [], address_of(tasklib.NLClassification.ZeroShot.ONNX).removeprefix("https://")
    publishers.routes[f"{folder}config.json"] = record
    monkeypatch.delenv("HF_ENDPOINT", raising=False)
    monkeypatch.setenv("HF_TOKEN", "s3cret")
    (cache / "tools").symlink_to(BUILD / "cache/tools")
    assert main(["vendor", str(tmp_path), "NLClassification.ZeroShot.ONNX", "--cdn"]) == 0
    assert tokens == ["Bearer s3cret"]
    assert files_with(b"s3cret", tmp_path) == []


async def test_two_models_at_once_are_refused():
    with pytest.raises(tasklib.InputError, match="Two models"):
        await tasklib.load("text-embedding", "one.onnx", model="other.onnx")


def test_a_changed_numpy_is_refused_and_removed(cache):
    wheel = cache / "tools/wheels" / tools.NUMPY / "numpy.whl"
    wheel.parent.mkdir(parents=True)
    wheel.write_bytes(b"something else")
    with pytest.raises(tasklib.DownloadError, match="sha256"):
        tools.wheel(tools.NUMPY)
    assert not wheel.exists()
