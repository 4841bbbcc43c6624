"""One load of a model: its settings, its credentials, and the files that it has read."""

import os
from collections.abc import Awaitable, Callable, Mapping
from copy import copy as shallow_copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from tasklib.core.content import Content
from tasklib.core.errors import DownloadError
from tasklib.core.locations import Reference, describe, is_url, origin_of
from tasklib.core.settings import Settings
from tasklib.core.web_pages import is_web_page
from tasklib.downloads.failures import unreadable
from tasklib.downloads.pins import pinned_hash
from tasklib.downloads.policy import Download, Wanted, from_cache
from tasklib.downloads.sharing import Shared
from tasklib.host import IN_BROWSER, cache, network
from tasklib.host.interface import OnProgress, Progress, Request, Stored, verify

Files = dict[str, Content]
"""By URL."""

USUAL_TIMEOUT = 30


class Load:
    """Use it in `async with`. What it downloads enters the cache for good only if the block succeeds.

    Args:
        settings: They hold for the whole load, whatever is configured meanwhile.
        options: The caller's, once checked. It reads `timeout`, `on_progress`, and `headers` with `model`.
        shared: What it has in common with other loads. By default that is nothing.
        earlier: The `files` of an earlier load. It then reads those and no others, and so loads the very same model.
        cached: Whether to use the cache at all.
    """

    def __init__(
        self,
        settings: Settings,
        options: Mapping[str, Any] | None = None,
        shared: Shared | None = None,
        *,
        earlier: Files | None = None,
        cached: bool = True,
    ) -> None:
        options = options or {}
        self.settings, self.shared = settings, shared or Shared()
        self.timeout: float = options.get("timeout", USUAL_TIMEOUT)
        self.files: Files = {}
        """The model's files that came from a URL."""
        self.refusals: dict[str, DownloadError] = {}
        """By URL, the answers that were taken for absence, but could mean that a file may not be read."""
        self.claim = self.shared.claim()
        self._on_progress: OnProgress | None = options.get("on_progress")
        self._credentials = _credentials(settings, options)
        self._earlier, self._cached = earlier, cached
        self._is_offline = False
        self._downloads: dict[str, Download] = {}

    async def read(self, source: Reference | Content, sha256: str | None = None) -> Content:
        """Read a URL or a path, or pass content through. A failure or a wrong hash raises `DownloadError`."""
        if isinstance(source, Content):
            return verify(describe(source), source, sha256)
        data = await self._read(locate(source), sha256)
        assert data is not None
        return data

    async def read_if_there(
        self, location: str, sha256: str | None = None, *, may_be_folder: bool = False
    ) -> Content | None:
        """Return None for a file that is absent. One that cannot be had for any other reason raises."""
        return await self._read(location, sha256, optional=True, may_be_folder=may_be_folder)

    async def read_package(self, url: str) -> Content:
        """Read a runtime's file. It is fetched only once, and is none of the model's `files`."""
        wanted = self._wanted(url, None)
        data = self.shared.packages.get(wanted.key) or await self._download(url, wanted)
        assert data is not None
        if not is_web_page(data):
            self.shared.packages[wanted.key] = data
        self.claim.keys.add(wanted.key)
        return data

    async def read_made(
        self, source: str, kind: str, make: Callable[[Stored | None], Awaitable[tuple[Content, str]]]
    ) -> Content:
        """Get what is made from a file, and is cached in its place.

        `make` is given the cached copy, and returns it or something new, with a validator.
        """
        key = f"{_as_url(source)}#{kind}"
        if self._earlier and key in self._earlier:
            return self._earlier[key]
        if network.resolve(key)[1]:  # A vendored folder has it, ready made.
            return await self.read(key)
        is_cached = self._cached and not source.startswith("blob:")
        copy = await cache.read(key) if is_cached else None
        data, validator = await make(copy)
        if is_cached:
            is_new = copy is None or data is not copy.data
            self._downloads[key] = Download(data, Stored(key, data, validator) if is_new else None, copy is not None)
            self.claim.keys.add(key)
        self.files[key] = data
        return data

    def offline(self) -> Self:
        """Return this load as one that asks only the cache."""
        twin = shallow_copy(self)
        twin._is_offline = True
        return twin

    def report(self, location: str, loaded: int, total: int | None) -> None:
        if self._on_progress:
            self._on_progress(Progress(location, loaded, total))

    def request(self, url: str) -> Request:
        """Describe a request with this load's time limit, and with the credentials that are for its origin."""
        return Request(url, self.timeout, tuple(self._credentials.get(origin_of(url), {}).items()))

    async def store_new_files(self) -> None:
        """Cache what replaces no copy. Call it once the files have parsed, so a forgotten option costs no more."""
        await self._store({key: download for key, download in self._downloads.items() if not download.replaces_copy})

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, failure: object, *_: object) -> None:
        if failure:
            self.claim.release()
            return
        await self._store(self._downloads)
        if self.settings.cache_limit is not None:
            await self.shared.trim_cache(self.settings.cache_limit)

    async def _read(
        self, location: str, sha256: str | None, *, optional: bool = False, may_be_folder: bool = False
    ) -> Content | None:
        if not is_url(location):
            return _read_path(location, sha256 or pinned_hash(location), optional=optional)
        if self._earlier is None:
            wanted = self._wanted(location, sha256, optional=optional, may_be_folder=may_be_folder)
            data = await self._download(location, wanted)
        elif (data := self._earlier.get(location)) is None and not optional:
            raise DownloadError(f"{location} was not there when the model was first loaded.", status=404)
        if data is not None:
            self.files[location] = data
        return data

    def _wanted(
        self, location: str, sha256: str | None, *, optional: bool = False, may_be_folder: bool = False
    ) -> Wanted:
        url, known_hash = network.resolve(location)
        request = replace(self.request(url), sha256=sha256 or known_hash or pinned_hash(location), optional=optional)
        return Wanted(
            request, self._cached and url.startswith("http"), url.startswith(self.settings.hub), may_be_folder
        )

    async def _download(self, location: str, wanted: Wanted) -> Content | None:
        report = partial(self.report, location)
        download = self._downloads.get(wanted.key)
        if download is None or download.data is None:
            download = await (from_cache(wanted) if self._is_offline else self.shared.obtain(wanted, report))
        key = wanted.request.url if download.data is None else wanted.key
        self._downloads[key] = download
        if wanted.cached:
            self.claim.keys.add(key)
        if download.refusal:
            self.refusals[location] = download.refusal
        if download.data is not None:
            report(len(download.data), len(download.data))
        if wanted.request.sha256:  # It is the right file, whatever becomes of this load.
            await self._store({key: download})
        return download.data

    async def _store(self, downloads: Mapping[str, Download]) -> None:
        for key, download in list(downloads.items()):
            entry, download.unstored = download.unstored, None  # Loads that share it store it once.
            if entry:
                await cache.write(key, entry)


def locate(reference: Reference) -> str:
    """Return the URL or path that a caller means. In a browser, a relative name may be one beside the page."""
    if isinstance(reference, str):
        return reference if is_url(reference) else network.locate(reference)
    return os.fspath(reference)


def _as_url(location: str) -> str:
    return location if is_url(location) else Path(location).expanduser().absolute().as_uri()


def _credentials(settings: Settings, options: Mapping[str, Any]) -> dict[tuple[str, str], dict[str, str]]:
    """Return the headers for each origin. The caller's go to their model's, which for a built-in one is the hub."""
    hub, model = origin_of(settings.hub), options.get("model")
    by_origin = {hub: {"authorization": f"Bearer {settings.hub_token}"} if settings.hub_token else {}}
    is_on_hub = model is None or (isinstance(model, str) and model.startswith("hf:"))
    if (headers := options.get("headers")) and (is_on_hub or isinstance(model, str)):
        origin = hub if is_on_hub else origin_of(locate(str(model)))
        by_origin[origin] = by_origin.get(origin, {}) | {name.lower(): value for name, value in headers.items()}
    return by_origin


def _read_path(location: str, sha256: str | None, *, optional: bool) -> Content | None:
    if IN_BROWSER and location.startswith("file:"):
        raise DownloadError(f"A page may not read {location}. Serve the folder over HTTP, or pass a File.")
    try:
        data = Path(location).expanduser().read_bytes()
    except (OSError, ValueError) as error:
        failure = unreadable(location, error)
        if optional and failure.status == 404:
            return None
        raise failure from error
    return None if optional and is_web_page(data) else verify(location, data, sha256)
