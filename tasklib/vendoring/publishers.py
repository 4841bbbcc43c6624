"""Downloads a built-in model's files from its publisher."""

import posixpath
from dataclasses import replace
from urllib.parse import urlsplit

from tasklib.catalog.entry import Variant
from tasklib.core.errors import DownloadError
from tasklib.core.locations import beside
from tasklib.core.settings import Settings
from tasklib.downloads.load import Files, Load
from tasklib.host.interface import OnProgress
from tasklib.loading.sources import Source, read_model


async def published_files(variant: Variant, settings: Settings, on_progress: OnProgress | None) -> Files:
    """Download what a variant takes from its publisher. The keys are the URLs that a page asks for first."""
    options = {"on_progress": on_progress}
    async with Load(settings, options) as load:
        for url in variant.options.values():
            if isinstance(url, str):
                await load.read(url)
        for part in variant.parts.values():
            if isinstance(part, Source):
                await read_model([replace(part, is_described=False)], load)
    mirrors = [mirror for mirror in variant.mirrors if isinstance(mirror, Source)]
    failures = []
    for mirror in mirrors:
        try:
            return load.files | await _download_mirror(mirror, mirrors[0], Load(settings, options))
        except DownloadError as error:
            failures.append(str(error))
    if failures:
        raise DownloadError(" ".join(failures))
    return load.files


async def _download_mirror(mirror: Source, first: Source, load: Load) -> Files:
    """Download a model's files from `mirror`, and return them under the URLs that they have at `first`."""
    async with load:
        await read_model([mirror], load)
    if mirror.file:
        return load.files
    here, there = mirror.address(load.settings), first.address(load.settings)
    folder = posixpath.dirname(urlsplit(here).path)
    return {
        there if url == here else beside(there, posixpath.relpath(urlsplit(url).path, folder)): data
        for url, data in load.files.items()
    }
