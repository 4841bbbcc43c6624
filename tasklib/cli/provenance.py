"""Telling one run of `tasklib run` from another that would write other rows."""

import argparse
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tasklib.api.runner import Runner
from tasklib.cli.flags import DRAW_FLAGS, FLAGS, given_options
from tasklib.cli.jobs import Job
from tasklib.cli.journal import short_digest
from tasklib.cli.outputs import file_digest, files_of_options
from tasklib.core.digests import digest_of
from tasklib.core.locations import file_name, is_url
from tasklib.downloads.load import Files

_CHANGE_NO_ROW = ("backend", "encoding", "headers", "num_threads", "sha256", "timeout")


def run_digest(arguments: argparse.Namespace, jobs: Sequence[Job], runner: Runner[Any], downloads: Files) -> str:
    """A model counts by its content, so one that was trained again under the same name is another."""
    names = [name for name in FLAGS | DRAW_FLAGS if name not in _CHANGE_NO_ROW]
    options = {name: _lasting(value) for name, value in given_options(arguments, names).items()}
    networks = [(part.engine.name, part.signature) for part in runner.pipeline.parts.values()]
    files = sorted(map(file_digest, set(_local_files(arguments))))
    model = [networks, runner.pipeline.labels, digest_of(downloads.values()), files]
    # These files are numbered by their inputs' places, so with other inputs they would replace one another.
    numbered = [flag for flag in ("draw", "srt", "vtt") if getattr(arguments, flag)]
    places = [file_name(str(job.inputs[-1])) for job in jobs] if numbered else []
    return short_digest([arguments.task, options, model, numbered, places])


def _lasting(value: object) -> object:
    """An address's signature changes from day to day, and a path from folder to folder."""
    if not isinstance(value, str):
        return value
    return value.partition("?")[0] if is_url(value) else "a path" if os.path.lexists(value) else value


def _local_files(arguments: argparse.Namespace) -> Iterator[Path]:
    """With a file come those in which ONNX's exporters put its weights."""
    names = (f"{file}{ending}" for file in files_of_options(arguments) for ending in ("", ".data", "_data"))
    return map(Path, filter(os.path.isfile, names))
