"""ONNX models whose weights are in files beside them."""

import numpy as np
import onnx
import onnxruntime
import pytest

import tasklib
from tasklib import DownloadError, ModelError
from tests.support.stand_ins import save_with_external_data
from tools.harness.loopback import serving


async def logit(model):
    async with await tasklib.open_session(model) as session:
        return (await session.run({"x": np.full((1, 4, 4, 3), 3, np.float32)}))["y"].item()


@pytest.mark.parametrize("place", ["initializer", "constant"])
async def test_they_come_from_beside_the_model_and_never_from_the_working_folder(tmp_path, monkeypatch, place):
    save_with_external_data(tmp_path / "mine/model.onnx", place)
    (tmp_path / "model.onnx.data").write_bytes(bytes(12))
    monkeypatch.chdir(tmp_path)
    assert await logit("mine/model.onnx") == 6
    with pytest.raises(ModelError, match="files beside it, such as model.onnx.data. Pass the URL or path"):
        await logit((tmp_path / "mine/model.onnx").read_bytes())


async def test_they_are_cached_with_the_model(tmp_path):
    save_with_external_data(tmp_path / "model.onnx", location="sub/my #1.data")
    with serving({"/": tmp_path}) as site:
        assert await logit(f"{site.url}/model.onnx") == 6
    assert len(await tasklib.list_cache()) == 2
    assert await logit(f"{site.url}/model.onnx") == 6


async def test_an_export_of_pytorchs(data):
    path = data / "exports/external_data/model.onnx"
    session, bare = await tasklib.open_session(path), onnxruntime.InferenceSession(path)
    [spec] = session.signature.inputs
    given = {spec.name: np.random.default_rng(0).random(np.abs(spec.shape), np.float32)}
    np.testing.assert_allclose(next(iter((await session.run(given)).values())), bare.run(None, given)[0], rtol=1e-5)


@pytest.mark.parametrize("location", ["../secret.bin", "/secret.bin", "sub/../../secret.bin"])
async def test_a_name_outside_the_folder_is_refused(tmp_path, location):
    path = save_with_external_data(tmp_path / "mine/model.onnx")
    model = onnx.load(path, load_external_data=False)
    model.graph.initializer[0].external_data[0].value = location
    path.write_bytes(model.SerializeToString())
    (tmp_path / "secret.bin").write_bytes(bytes(12))
    with pytest.raises(ModelError, match="outside its folder"):
        await logit(path)


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        (bytes(11), ModelError, "cut off: 11 of 12 bytes. Get model.onnx.data again"),
        (b"<!doctype html><title>App</title>", ModelError, "model.onnx.data is a web page"),
        (None, DownloadError, "Could not read .*model.onnx.data"),
    ],
)
async def test_a_bad_file_is_named(tmp_path, content, error, message):
    path = save_with_external_data(tmp_path / "model.onnx")
    (tmp_path / "model.onnx.data").unlink()
    if content:
        (tmp_path / "model.onnx.data").write_bytes(content)
    with pytest.raises(error, match=message):
        await logit(path)
