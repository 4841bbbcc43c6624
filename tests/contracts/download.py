"""Downloads and the cache, alike on both hosts. tests/support/faults.py has the routes that these call."""

import asyncio
import hashlib
import re
from functools import partial

import tasklib
from tasklib import DownloadError, ModelError
from tasklib.core.settings import Settings
from tasklib.downloads.load import Load
from tasklib.loading.sources import Source, read_model
from tests.contracts.host import failure, read

FAULTS = {
    "404.tflite": (DownloadError, "HTTP 404"),
    "redirect.tflite": (DownloadError, "HTTP 403"),
    "500.tflite": (DownloadError, "HTTP 500"),
    "stall.tflite": (DownloadError, "sent nothing for 0.2 s"),
    "stall-midway.tflite": (DownloadError, "sent nothing for 0.2 s"),
    "broken-off.tflite": (DownloadError, "broke off"),
    "page.tflite": (ModelError, "web page"),
    "pointer.tflite": (ModelError, "Git LFS"),
    "empty.tflite": (ModelError, "empty"),
    "cut-off.tflite": (ModelError, "cut off"),
    "unknown-op.onnx": (ModelError, "Juggle"),
    "shardless/model.json": (DownloadError, "weights.bin: HTTP 404"),
    "short-shard/model.json": (ModelError, "cut off.*weights.bin"),
    "long-shard/model.json": (ModelError, "too long.*weights.bin"),
    "page-shard/model.json": (ModelError, "weights.bin is a web page"),
    "escaping/model.json": (ModelError, "outside its folder"),
}


async def check_faults_are_named_and_harmless(site):
    for name, (kind, cause) in FAULTS.items():
        found, message = await failure(tasklib.open_session(f"{site}/faulty/{name}", timeout=0.2))
        if name.endswith(".json") and found is tasklib.BackendError:  # CPython has no TFJS, but reads its files.
            found, message = await failure(read_model([Source(f"{site}/faulty/{name}")], Load(Settings())))
        assert found is kind, message
        assert re.search(cause, message), message
        assert any(part in message for part in name.split("/")), message
    kept = {file.url.partition("/faulty/")[2] for file in await tasklib.list_cache()}
    assert not kept & {name for name in FAULTS if name.endswith((".tflite", ".json"))}
    for name in ("flaky.tflite", "wrong-type.tflite"):
        (await tasklib.open_session(f"{site}/faulty/{name}")).close()


async def check_a_hash_is_checked_and_then_spares_the_network(site):
    right = hashlib.sha256(b"first").hexdigest()
    kind, message = await failure(read(f"{site}/faulty/steady", right))
    assert kind == DownloadError
    assert "steady" in message
    assert right in message
    assert await tasklib.list_cache() == []
    assert [await read(f"{site}/faulty/changing", right) for _ in range(2)] == [b"first"] * 2


async def check_without_a_hash_a_new_file_is_picked_up_and_the_last_serves_offline(site):
    found = [await read(f"{site}/faulty/changing") for _ in range(4)]
    assert found == [b"first", b"second", b"second", b"second"]


async def check_a_refused_file_does_not_replace_the_cached_one(site):
    url = f"{site}/faulty/spoilt.tflite"
    (await tasklib.open_session(url)).close()
    good = await tasklib.list_cache()
    for _ in range(2):
        assert (await failure(tasklib.open_session(url)))[0] is ModelError
        assert await tasklib.list_cache() == good
    (await tasklib.open_session(url)).close()  # Its server is down by now.


async def check_a_refused_side_file_does_not_replace_the_cached_one(site):
    for folder in ("page-for-config", "page-for-labels", "text-for-labels"):
        load = partial(tasklib.load, "image-classification", f"{site}/faulty/{folder}/", mean=0, std=255)
        assert (await load()).labels == ("cat", "dog")
        _, message = await failure(load())
        assert ("is now a web page" if "page" in folder else "has 3 labels") in message
        assert (await load()).labels == ("cat", "dog")


async def check_a_404_erases_nothing(site):
    url = f"{site}/faulty/gone-once.tflite"
    (await tasklib.open_session(url)).close()
    assert "HTTP 404" in (await failure(tasklib.open_session(url)))[1]
    (await tasklib.open_session(url)).close()  # Its server is down by now.


async def check_each_caller_has_its_own_timeout(site):
    for timeouts in ((0.1, 30), (30, 0.1)):
        reads = [failure(read(f"{site}/faulty/slow", timeout=it, cached=False)) for it in timeouts]
        kinds = [kind for kind, _ in await asyncio.gather(*reads)]
        assert dict(zip(timeouts, kinds, strict=True)) == {0.1: DownloadError, 30: None}


async def check_a_busy_server_is_given_the_time_that_it_asks_for(site):
    assert await read(f"{site}/faulty/busy") == b"free"
    assert (await tasklib.open_session(f"{site}/faulty/v2/models/busy")).backend == "remote"
    _, message = await failure(read(f"{site}/faulty/busy-for-long"))
    assert message.endswith("HTTP 429. The server has had too many requests. Try again in 3600 s.")


async def check_loads_of_one_url_share_a_download_and_survive_each_others_cancelling(site):
    first, *others = [asyncio.ensure_future(read(f"{site}/faulty/slow-changing")) for _ in range(10)]
    await asyncio.sleep(0.1)
    first.cancel()
    assert await asyncio.gather(*others) == [b"first"] * 9


async def check_cancelling_ends_a_stalled_download(site):
    begun = asyncio.Event()
    load = tasklib.open_session(
        f"{site}/faulty/stall-midway.tflite", on_progress=lambda at: "stall" in at.file and begun.set()
    )
    work = asyncio.ensure_future(load)
    await begun.wait()
    work.cancel()
    await asyncio.wait([work])
    assert work.cancelled()
    assert not [file for file in await tasklib.list_cache() if "stall" in file.url]


async def check_listing_and_clearing(site):
    urls = [f"{site}/faulty/changing", f"{site}/faulty/steady"]
    for url in urls:
        await read(url)
    assert await tasklib.list_cache() == [tasklib.CachedFile(urls[0], 5), tasklib.CachedFile(urls[1], 6)]
    await tasklib.clear_cache(urls[0])
    assert await tasklib.list_cache() == [tasklib.CachedFile(urls[1], 6)]
    await tasklib.clear_cache()
    assert await tasklib.list_cache() == []


CHECKS = [name for name in dir() if name.startswith("check_")]
