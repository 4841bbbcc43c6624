"""Checkpoints on both hosts. tests/support/hosts.py plays their servers."""

import asyncio
import hashlib
import math

import numpy as np

import tasklib
from tests.contracts.host import failure, read
from tests.contracts.loading import COMMIT, environment, requests_under


async def odds_of(model, **options):
    async with await tasklib.load("nl-classification", model, **options) as loaded:
        scores = {found.class_name: found.score for found in (await loaded.predict("good film")).classes}
    return round(math.log(scores["yes"] / scores["no"]), 3)


async def check_it_is_built_once_and_again_when_it_changes(site):
    """Its server gives version 1 twice over, then version 2, and is then down."""
    folder, reports = f"{site}/hosts/checkpoint/changing/", []
    assert await odds_of(folder) == 1
    assert await odds_of(folder, on_progress=reports.append) == 1
    assert [report for report in reports if report.file.endswith(".safetensors")] == []
    assert await odds_of(folder) == 2
    assert await odds_of(folder) == 2


async def check_the_built_model_is_cached_and_not_the_checkpoint(site):
    await odds_of(folder := f"{site}/hosts/checkpoint/steady/")
    urls = [file.url for file in await tasklib.list_cache() if file.url.startswith(folder)]
    assert urls == [folder + name for name in ("config.json", "model.safetensors#built-2", "vocab.txt")]


async def check_at_a_commit_a_second_load_asks_nothing(site):
    with environment(HF_ENDPOINT=f"{site}/hosts/checkpoint"):
        await odds_of(f"hf:owner/name@{COMMIT}")
        first = await requests_under(site, "checkpoint/")
        assert await odds_of(f"hf:owner/name@{COMMIT}") == 1
    assert await requests_under(site, "checkpoint/") == first


async def check_a_download_that_breaks_off_is_begun_again(site):
    assert await odds_of(f"{site}/hosts/checkpoint/flaky/") == 1


async def check_weights_that_are_refused_are_named_with_their_status(site):
    _, message = await failure(odds_of(f"{site}/hosts/checkpoint/gated/"))
    assert "model.safetensors: HTTP 401" in message


async def check_with_its_hash_it_is_cached_too(site):
    folder = f"{site}/hosts/checkpoint/owner/name/resolve/{COMMIT}/"
    sha256 = hashlib.sha256(await read(f"{folder}model.safetensors", cached=False)).hexdigest()
    await odds_of(folder, sha256=sha256)
    first = await requests_under(site, "checkpoint/")
    assert await (await tasklib.load("nl-classification", folder, sha256=sha256)).cached is True
    assert await requests_under(site, "checkpoint/") == first


async def check_a_wrong_hash_is_refused(site):
    kind, message = await failure(odds_of(f"{site}/hosts/checkpoint/steady/", sha256="0" * 64))
    assert kind is tasklib.DownloadError
    assert "sha256" in message


async def check_a_build_can_be_cancelled(site):
    begun = asyncio.Event()
    folder = f"{site}/hosts/checkpoint/stalling/"
    work = asyncio.ensure_future(odds_of(folder, on_progress=lambda at: "safetensors" in at.file and begun.set()))
    await begun.wait()
    work.cancel()
    await asyncio.wait([work])
    assert work.cancelled()
    assert [file for file in await tasklib.list_cache() if file.url.startswith(folder)] == []


async def largest_error(model, cases):
    """How far a built model is from `transformers`. Each case has its inputs and outputs by name, as lists."""
    errors = []
    async with await tasklib.open_session(model) as session:
        for case in cases:
            if "input_ids" in case:
                case = case | {"position_ids": [list(range(len(case["input_ids"][0])))]}
            else:
                case = case | {"pixel_values": np.float32(case["pixel_values"]).transpose(0, 2, 3, 1)}
            outputs = await session.run({spec.name: case[spec.name] for spec in session.signature.inputs})
            for name, found in outputs.items():
                wanted = np.reshape(case[name], np.shape(case[name])[: found.ndim])
                errors.append(np.abs(found[:, : wanted.shape[1]] - wanted).max())
    return float(max(errors))


CHECKS = [name for name in dir() if name.startswith("check_")]
