"""The Pyodide host: the browser's own fetch and canvas, in a page or a worker."""

import asyncio
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import js
import numpy as np
from pyodide.ffi import JsProxy, create_proxy

from tasklib.errors import DownloadError, InputError
from tasklib.host.interface import OnProgress, Picture, Progress, Region, Response, Size
from tasklib.host.javascript import import_glue, to_js, translating
from tasklib.tensors import Array


def locate(reference: str) -> str:
    """A file in Pyodide's file system if there is one, or else a URL relative to the page."""
    base = js.document.baseURI if hasattr(js, "document") else js.location.href
    if Path(reference).exists() or not js.URL.canParse(reference, base):
        return reference
    return str(js.URL.new(reference, base).href)


async def download(url: str, on_progress: OnProgress | None) -> bytes:
    data: bytes = (await download_to_js(url, on_progress)).to_bytes()
    return data


async def download_to_js(url: str, on_progress: OnProgress | None, *, keep: bool = False) -> Any:
    """Get a file as a Uint8Array, for code that never needs it in Python. `keep` fetches it only once."""
    network = await import_glue("host/network.js")
    with ExitStack() as stack, translating(DownloadError):
        controller = js.AbortController.new()
        options = {"keep": keep, "signal": controller.signal}
        if on_progress:
            listener = create_proxy(lambda at: on_progress(Progress(url, at.loaded, at.total or None)))
            stack.callback(listener.destroy)
            options["onProgress"] = listener
        stack.callback(controller.abort)  # Only matters when this task is cancelled.
        return await asyncio.shield(network.download(url, to_js(options)))


async def request(url: str, body: bytes | None, headers: Mapping[str, str], timeout: float) -> Response:
    network = await import_glue("host/network.js")
    with translating(DownloadError):
        answer = await network.request(url, to_js(body), to_js(dict(headers)), timeout)
    return Response(answer.status, answer.headers.to_py(), answer.body.to_bytes())


async def open_picture(source: object) -> Picture:
    if isinstance(source, JsProxy) and hasattr(source, "shrunk"):
        return _ShrunkPicture(source)
    if (pillow := sys.modules.get("PIL.Image")) and isinstance(source, pillow.Image):
        from tasklib.host.pillow import PillowPicture

        return PillowPicture(source)
    pictures = await import_glue("host/pictures.js")
    with translating(InputError):
        return _CanvasPicture(await pictures.open(_drawable(source)))


def _drawable(source: object) -> Any:
    if isinstance(source, JsProxy):
        return source
    if isinstance(source, bytes):
        return to_js(source)
    if isinstance(source, np.ndarray):
        height, width, channels = source.shape
        pixels = np.full((height, width, 4), 255, np.uint8)
        pixels[..., :channels] = source
        image = js.ImageData.new(width, height)
        image.data.assign(pixels.ravel())
        return image
    raise InputError(
        f"Expected a picture, got {type(source).__name__}. Pass a path, a URL, bytes, an array or an element."
    )


def _pixels(data: Any, size: Size) -> Array:
    pixels = np.empty((size[1], size[0], 4), np.uint8)
    data.assign_to(pixels.ravel())
    return pixels


class _CanvasPicture:
    def __init__(self, picture: Any) -> None:
        self._picture = picture
        self.size: Size = (picture.width, picture.height)

    def resample(self, region: Region, size: Size) -> Array:
        with translating(InputError):
            return _pixels(self._picture.resample(*region, *size), size)

    def close(self) -> None:
        self._picture.close()


class _ShrunkPicture:
    """One that the page has already scaled to the model's input, so that few pixels cross to the worker."""

    def __init__(self, picture: Any) -> None:
        self._data = picture.shrunk
        self.size: Size = (picture.width, picture.height)

    def resample(self, region: Region, size: Size) -> Array:
        return _pixels(self._data, size)

    def close(self) -> None:
        """Nothing is held but memory."""
