"""Downloads a built-in model's files from its publisher."""

import posixpath
from dataclasses import replace
from urllib.parse import urlsplit

from tasklib.catalog.entry import Variant
from tasklib.core.errors import DownloadError
from tasklib.downloads import files
from tasklib.host.interface import Fetch, Progress
from tasklib.loading.sources import Source, read_model


async def published_files(variant: Variant, fetch: Fetch) -> dict[str, bytes]:
    """Download what a variant takes from its publisher. The keys are the URLs that a page asks for first."""
    found = {url: await files.read(url, fetch) for url in variant.options.values() if isinstance(url, str)}
    for part in variant.parts.values():
        if isinstance(part, Source):
            found |= await _download_mirror(replace(part, is_described=False), part, fetch)
    mirrors = [mirror for mirror in variant.mirrors if isinstance(mirror, Source)]
    failures = []
    for mirror in mirrors:
        try:
            return found | await _download_mirror(mirror, mirrors[0], fetch)
        except DownloadError as error:
            failures.append(str(error))
    if failures:
        raise DownloadError(" ".join(failures))
    return found


async def _download_mirror(mirror: Source, first: Source, fetch: Fetch) -> dict[str, bytes]:
    """Download a model's files from `mirror`, and return them under the URLs that they have at `first`."""
    # Only reading a model tells which files it has, so they are taken from its progress reports.
    urls: dict[str, None] = {}

    def record_url(progress: Progress) -> None:
        urls[progress.file] = None
        fetch.report(progress.file, progress.loaded, progress.total)

    model = await read_model([mirror], replace(fetch, on_progress=record_url))
    if mirror.file:
        model_url = files.within(mirror.address, mirror.file)
        return {url: bytes(model.data) if url == model_url else await files.read(url) for url in urls}
    folder = posixpath.dirname(urlsplit(mirror.address).path)
    others = {posixpath.relpath(urlsplit(url).path, folder): url for url in urls if url != mirror.address}
    downloads = {first.address: bytes(model.data)}
    for name, url in others.items():
        downloads[files.beside(first.address, name)] = await files.read(url)
    return downloads
