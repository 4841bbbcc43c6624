"""Downloads and the cache on CPython."""

import asyncio
import json
import socket
import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial

import pytest

import tasklib
from tasklib.vendoring.server import Handler
from tests.contracts import download as download_contract
from tests.contracts.host import read
from tests.support import faults, goldens
from tests.support.pictures import ASTRONAUT
from tests.support.programs import PROGRAMS
from tools.harness.loopback import running, serving

FACE_MODEL = "cdn.jsdelivr.net/npm/@mediapipe/face_detection@0.4.1646425229/"


@pytest.mark.parametrize("check", download_contract.CHECKS)
async def test_contract(site, tiny, check):
    site.routes |= faults.routes(tiny)
    await getattr(download_contract, check)(site.url)


async def test_a_pinned_package_is_checked_and_a_second_load_needs_no_server(publishers):
    publishers.routes[FACE_MODEL] = b"something else"
    with pytest.raises(tasklib.DownloadError, match="face_detection_short_range.tflite .*sha256"):
        await tasklib.load("object-detection", "BlazeFace")
    del publishers.routes[FACE_MODEL]
    await tasklib.load("object-detection", "BlazeFace")
    publishers.requests.clear()
    model = await tasklib.load("object-detection", "BlazeFace")
    goldens.check_astronaut_face((await model.predict(ASTRONAUT)).to_dict())
    assert publishers.requests == []


async def test_a_folder_loads_with_its_server_down(data):
    with serving({"/": data}) as site:
        first = await tasklib.load("image-classification", url := f"{site.url}/tflite/teachable_machine/")
    second = await tasklib.load("image-classification", url)
    assert await second.predict(ASTRONAUT) == await first.predict(ASTRONAUT)


async def test_an_unchanged_file_is_not_sent_again_and_a_damaged_entry_is(site, cache):
    def conditional(handler):
        is_known = handler.headers["If-None-Match"] == '"1"'
        sent.append(not is_known)
        faults.answer(*((b"", 304) if is_known else (b"content",)), ETag='"1"')(handler)

    sent, site.routes["/file"] = [], conditional
    assert [await read(f"{site.url}/file") for _ in range(2)] == [b"content"] * 2
    [entry] = (cache / "v1").iterdir()
    for damage in (entry.read_bytes()[:-1] + b"!", b"", b"[]\n"):
        entry.write_bytes(damage)
        assert await read(f"{site.url}/file") == b"content"
    assert sent == [True, False, True, True, True]


async def test_an_entry_of_layout_1_opens(cache):
    """Written out by hand, so that a later layout cannot drop it unnoticed."""
    digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    (cache / "v1").mkdir()
    head = json.dumps({"url": "http://127.0.0.1:9/abc", "sha256": digest, "validators": {}})
    (cache / "v1/dfe7a23fefeea519e9bbfdd1a6be94c4b2e4529dd6b7cbea83f9959c2621b13c").write_text(f"{head}\nabc")
    assert await read("http://127.0.0.1:9/abc", digest) == b"abc"


async def test_loading_works_where_nothing_can_be_stored(site, tiny, cache, monkeypatch):
    (cache / "file").touch()
    monkeypatch.setenv("TASKLIB_CACHE", str(cache / "file"))
    assert (await tasklib.open_session(f"{site.url}/tiny/free.onnx")).backend == "cpu"
    assert await tasklib.list_cache() == []


def test_processes_share_the_cache_and_the_command_shows_it(site, tiny, cache):
    def start(*arguments):
        return subprocess.Popen([sys.executable, "-m", "tasklib", *arguments], stdout=subprocess.PIPE, text=True)

    url = f"{site.url}/tiny/free.onnx"
    assert all("sum: FP32" in process.communicate()[0] for process in [start("inspect", url) for _ in range(4)])
    assert len(list((cache / "v1").iterdir())) == 1
    assert [url in start("cache", *action).communicate()[0] for action in ([], ["clear"], ["list"])] == [
        True,
        False,
        False,
    ]


async def test_credentials_do_not_follow_a_redirect(site):
    seen = []

    def record(handler):
        seen.append((handler.headers["Authorization"], handler.headers["X-Key"], handler.headers["Cookie"]))
        faults.answer(status=404)(handler)

    headers = {"Authorization": "Bearer secret", "X-Key": " secret "}
    with serving({"/": record}) as other:
        site.routes["/v2/models/a"] = faults.answer(status=302, Location=f"{other.url}/v2/models/a", Set_Cookie="a=b")
        with pytest.raises(tasklib.DownloadError, match="HTTP 404"):
            await tasklib.open_session(f"{site.url}/v2/models/a", headers=headers)
    assert seen == [(None, None, None)]


async def test_redirects_are_followed_but_not_for_ever(site):
    site.routes["/moved"] = faults.answer(status=307, Location="caf%C3%A9%20menu")
    site.routes["/café menu"] = b"content"
    site.routes["/loop"] = faults.answer(status=302, Location="/loop")
    assert await read(f"{site.url}/moved") == await read(f"{site.url}/café menu") == b"content"
    with pytest.raises(tasklib.DownloadError, match="HTTP 302"):
        await read(f"{site.url}/loop")


async def test_data_urls():
    assert await read("data:application/octet-stream;base64,AAH/") == b"\x00\x01\xff"
    assert await read("data:,caf%C3%A9 é") == "café é".encode()
    with pytest.raises(tasklib.DownloadError):
        await read("data:no comma")


async def test_the_proxy_variables_are_read_for_each_download(site, monkeypatch):
    site.routes["/file"] = b"direct"
    with serving({"/file": b"proxied"}) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("all_proxy", "socks5://127.0.0.1:9")
        monkeypatch.setenv("no_proxy", "")
        assert await read(f"{site.url}/file") == b"proxied"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert await read(f"{site.url}/file") == b"direct"


async def test_a_certificate_that_is_no_longer_trusted_is_refused(publishers, monkeypatch):
    publishers.routes["huggingface.co/file"] = b"content"
    assert await read("https://huggingface.co/file", cached=False) == b"content"
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(tasklib.DownloadError, match="CERTIFICATE_VERIFY_FAILED"):
        await read("https://huggingface.co/file", cached=False)


async def test_a_large_download_is_in_memory_only_once(site):
    site.routes["/small"] = b"small"
    site.routes["/large"] = content = bytes(range(256)) * (1 << 17)
    await read(f"{site.url}/small")  # The imports are not part of the measure.
    tracemalloc.start()
    try:
        data = await read(f"{site.url}/large")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert data == content
    assert peak < 1.1 * len(content)


async def test_a_large_download_needs_no_temporary_folder(site, tmp_path, monkeypatch):
    site.routes["/large"] = content = bytes(9 << 20)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert await read(f"{site.url}/large") == content


def test_httpx_is_imported_late_and_a_stalled_server_does_not_delay_the_exit():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(20)
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/file"
        with (
            subprocess.Popen([sys.executable, PROGRAMS / "stalled_exit.py", url], stdin=subprocess.PIPE) as process,
            silent.accept()[0],
        ):
            process.stdin.close()
            assert process.wait(timeout=10) == 0


async def test_crowds_of_calls_and_closing_among_them(publishers):
    models = await asyncio.gather(*(tasklib.load("object-detection", "BlazeFace") for _ in range(10)))
    assert len(publishers.requests) == 1
    for result in await asyncio.gather(*(models[n % 10].predict(ASTRONAUT) for n in range(100))):
        goldens.check_astronaut_face(result.to_dict())
    calls = asyncio.gather(*(models[0].predict(ASTRONAUT) for _ in range(20)), return_exceptions=True)
    await asyncio.sleep(0.02)
    models[0].close()
    assert {type(outcome) for outcome in await calls} <= {tasklib.DetectionResult, tasklib.ModelError}


async def test_clearing_removes_only_what_tasklib_put_there(site, cache):
    theirs = ["tools/deploy.sh", "tools/npm/notes/package.json", "v1/notes.txt", f"v1/{'a' * 64}", "v1/api/users.json"]
    ours = [
        "tools/npm/@litertjs/core@2.5.3/package.json",
        "tools/wheels/numpy==2.6.0/a.whl",
        f"tools/compiled/tasks-snapshot/{'c' * 16}/tasks-snapshot.pack",
        f"v1/{'a' * 64}.{'b' * 32}",
    ]
    for name in [*theirs, *ours]:
        (cache / name).parent.mkdir(parents=True, exist_ok=True)
        (cache / name).write_text('{"url": "mine"}\nand more')
    await read(f"{site.url}/dist/samples/CREDITS.txt")
    assert len(await tasklib.list_cache()) == 1
    await tasklib.clear_cache()
    assert sorted(path.relative_to(cache).as_posix() for path in cache.rglob("*") if path.is_file()) == sorted(theirs)


@pytest.mark.parametrize("handler", [Handler, faults.ByDate])
async def test_a_file_that_is_rolled_back_is_fetched_again(tmp_path, handler):
    with running(partial(handler, directory=tmp_path)) as port:
        for content in faults.versions(tmp_path / "file", b"new", b"old"):
            assert [await read(f"http://127.0.0.1:{port}/file") for _ in range(2)] == [content] * 2
