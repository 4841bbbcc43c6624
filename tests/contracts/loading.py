"""What a load makes of a server's answers, alike on both hosts. tests/support/hosts.py plays the servers."""

import asyncio
import json
import os
from contextlib import contextmanager

import tasklib
from tasklib import DownloadError
from tests.contracts.host import failure, read

PETS = ("cat", "dog")
COMMIT = "0123456789abcdef0123456789abcdef01234567"
SECRET = {"Authorization": "Bearer s3cret"}


@contextmanager
def environment(**variables):
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


async def requests_under(site, prefix):
    paths = json.loads(await read(f"{site}/hosts/requests", cached=False))
    return [path for path in paths if path.startswith(f"/hosts/{prefix}")]


async def labels_of(model, **options):
    async with await tasklib.load("image-classification", model, **options) as loaded:
        return loaded.labels


async def download_error(work):
    kind, message = await failure(work)
    assert kind is DownloadError, message
    return message


async def check_a_forbidden_settings_file_is_not_absent(site):
    assert "preprocessor_config.json: HTTP 403" in await download_error(labels_of(f"{site}/hosts/forbidding/"))


async def check_a_broken_connection_is_not_absence(site):
    assert "preprocessor_config.json" in await download_error(labels_of(f"{site}/hosts/resetting/"))


async def check_a_cached_settings_file_is_never_absent(site):
    folder = f"{site}/hosts/turning/"
    assert await labels_of(folder) == PETS
    assert "preprocessor_config.json: HTTP 403" in await download_error(labels_of(folder))
    assert await labels_of(folder) == PETS  # Its connection now breaks, so the copy serves.


async def check_a_folder_on_a_host_that_forbids_what_it_lacks(site):
    for folder in ("s3/pets/", "s3/pets"):
        assert await labels_of(f"{site}/hosts/{folder}") == PETS


async def check_a_needed_file_on_such_a_host_is_named_with_its_status(site):
    message = await download_error(tasklib.load("question-and-answer", f"{site}/hosts/s3/answerer/"))
    assert "HTTP 403" in message
    assert "`vocab`" not in message


async def check_a_cached_model_at_a_commit_asks_nothing(site):
    with environment(HF_ENDPOINT=f"{site}/hosts/hub"):
        assert await labels_of(f"hf:owner/pets@{COMMIT}") == PETS
        first = await requests_under(site, "hub/")
        assert await labels_of(f"hf:owner/pets@{COMMIT}") == PETS
    assert first
    assert await requests_under(site, "hub/") == first


async def check_a_load_keeps_the_settings_that_it_began_with(site):
    with environment(HF_ENDPOINT=f"{site}/hosts/hub"):
        loading = asyncio.ensure_future(labels_of(f"hf:owner/pets@{COMMIT}"))
        await asyncio.sleep(0)
        os.environ["HF_ENDPOINT"] = f"{site}/hosts/elsewhere"
        tasklib.configure(cdn=f"{site}/hosts/elsewhere")
        try:
            assert await loading == PETS
        finally:
            tasklib.configure(cdn=None)
    assert await requests_under(site, "elsewhere") == []


async def check_headers_open_a_private_folder(site):
    folder = f"{site}/hosts/private/"
    assert "HTTP 401" in await download_error(labels_of(folder))
    assert await labels_of(folder, headers=SECRET) == PETS


async def check_a_wrong_token_is_not_shown(site):
    message = await download_error(labels_of(f"{site}/hosts/private/", headers={"Authorization": "Bearer wr0ng"}))
    assert "wr0ng" not in message


async def check_headers_go_to_no_other_origin(site):
    """That origin refuses any request that has them."""
    labels = (await read(f"{site}/hosts/other-origin")).decode() + "/labels.txt"
    options = {"headers": SECRET, "mean": 0, "std": 255}
    assert await labels_of(f"{site}/hosts/moved.onnx", labels=labels, **options) == PETS


async def check_the_hubs_refusal_says_what_to_do(site):
    with environment(HF_ENDPOINT=f"{site}/hosts/hub"):
        message = await download_error(labels_of("hf:owner/gated"))
        assert await labels_of("hf:owner/gated", headers=SECRET) == PETS
    assert "HTTP 401" in message
    assert "give a token" in message


async def check_the_hubs_rate_limit_is_waited_for(site):
    assert await read(f"{site}/hosts/limited") == b"free"
    assert "Try again in 240 s" in await download_error(read(f"{site}/hosts/limited-for-long"))


async def check_only_a_fault_that_may_pass_is_tried_again(site):
    await download_error(read(f"{site}/hosts/down"))
    await download_error(read(f"{site}/hosts/absent"))
    await download_error(read(f"{site}/hosts/other-origin", "0" * 64))
    assert len(await requests_under(site, "down")) == 3
    assert len(await requests_under(site, "absent")) == 1
    assert len(await requests_under(site, "other-origin")) == 1


async def check_cached_says_whether_the_model_works_offline(site):
    model = await tasklib.load("image-classification", folder := f"{site}/hosts/s3/pets/")
    await tasklib.clear_cache(f"{folder}config.json")
    assert await model.cached is False
    again = await tasklib.load("image-classification", folder)
    assert await again.cached is True


async def check_a_remote_model_is_never_cached(site):
    assert await (await tasklib.open_session(f"{site}/hosts/v2/models/a")).cached is False


async def check_a_built_in_name_beside_model_lends_its_recipe(site):
    """This network says nothing of its pooling, which the catalog knows for MiniLM."""
    folder = f"{site}/hosts/s3/encoder/"
    by_name = await tasklib.load("text-embedding", "MiniLM", model=folder)
    by_entry = await tasklib.TextEmbedding.MiniLM.ONNX.load(model=folder)
    assert (await by_name.predict("cafe")).embedding.tolist() == (await by_entry.predict("cafe")).embedding.tolist()
    _, message = await failure(tasklib.load("text-embedding", folder))
    assert "`pooling`" in message, message


CHECKS = [name for name in dir() if name.startswith("check_")]
