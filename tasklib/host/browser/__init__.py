"""The Pyodide host: the browser's own fetch and canvas, in a page or a worker."""

import asyncio
import json
import math
import sys
from base64 import b64decode
from collections.abc import AsyncGenerator, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

import js
import numpy as np
from pyodide.ffi import JsProxy

from tasklib.core.content import Content
from tasklib.core.errors import BackendError, InputError
from tasklib.core.geometry import Affine, Moment, Picture, Region, Size, Smoothing
from tasklib.core.tensors import Array
from tasklib.host.browser.javascript import called_back, import_glue, lazy_bytes, to_array, to_js, translating
from tasklib.host.interface import Shot, Sound
from tasklib.results.marks import camel_case

_LARGEST_CANVAS = 16_000_000
"""In pixels, as in pictures.js."""


def keep(data: bytes) -> Content:
    return lazy_bytes(to_js(data))


def join(pieces: Sequence[Content]) -> Content:
    whole, end = js.Uint8Array.new(sum(map(len, pieces))), 0
    for piece in pieces:
        whole.set(array := to_array(piece), end)
        end += len(piece)
        array.buffer.transfer(0)  # This frees it now. The collector would come too late for the peak.
    return lazy_bytes(whole)


async def let_events_in() -> None:
    await (await import_glue("host/browser/events.js")).afterWaitingMessages()


async def frames(source: object, *, copies: bool) -> AsyncGenerator[Shot, None] | None:
    is_live = isinstance(source, JsProxy) and (hasattr(source, "videoWidth") or hasattr(source, "getVideoTracks"))
    return _frames(source, copies) if is_live else None


async def _frames(source: object, copies: bool) -> AsyncGenerator[Shot, None]:
    controller = js.AbortController.new()
    shown = (await import_glue("host/browser/frames.js")).frames(source, controller.signal, copies)
    try:
        with translating(InputError):
            async for shot in shown:
                yield Shot(shot.picture, Moment(shot.time, shot.follows))
    finally:
        controller.abort()
        await shown.aclose()


async def open_picture(source: object) -> Picture:
    if hasattr(source, "shrunk"):
        return _ShrunkPicture(source)
    if (pillow := sys.modules.get("PIL.Image")) and isinstance(source, pillow.Image):
        from tasklib.host.pillow import PillowPicture

        return PillowPicture(source)
    warping = await import_glue("host/browser/warping.js")
    return _CanvasPicture(await _opened_in_js(source), warping)


async def _opened_in_js(source: object) -> Any:
    if hasattr(source, "codedWidth"):
        video_frame = await import_glue("host/browser/video-frame.js")
        with translating(InputError):
            return await called_back(partial(video_frame.openFrame, source), discard=lambda picture: picture.close())
    files = await import_glue("host/browser/picture-files.js")
    with translating(InputError):
        opened = files.openAny(_drawable(source))  # Each wait costs turns of the event loop.
        return await opened if isinstance(opened, asyncio.Future) else opened


async def open_sound(source: object, rate: int, longest: float) -> Sound:
    from tasklib.host.browser import sound

    return await sound.open_sound(source, rate, longest)


async def draw(
    pixels: Array, result: Mapping[str, Any], shapes: Sequence[Mapping[str, str]], options: Mapping[str, Any]
) -> Array:
    context = _canvas_with(pixels, options.get("canvas")).getContext("2d")
    settings = {camel_case(name): value for name, value in options.items() if name != "canvas"}
    if isinstance(settings.get("background"), np.ndarray):
        settings["background"] = _canvas_with(settings["background"])
    painter = await import_glue("host/browser/draw.js")
    with translating(InputError):
        painter.paint(context, to_js(_with_flat_arrays(result)), to_js(shapes), None, to_js(settings))
    size = context.canvas.width, context.canvas.height
    return _pixels(context.getImageData(0, 0, *size).data, size)


def jpeg(pixels: Array) -> bytes:
    """Only a page's canvas can encode without being waited for."""
    if hasattr(js, "document"):
        url = _canvas_with(pixels, js.document.createElement("canvas")).toDataURL("image/jpeg", 0.9)
        return b64decode(url.partition(",")[2])
    if not find_spec("PIL"):
        raise BackendError("In a worker, saving a JPEG needs Pillow. Install that, or save it as .png.")
    from tasklib.host import pillow

    return pillow.jpeg(pixels)


def _canvas_with(pixels: Array, canvas: Any = None) -> Any:
    if (scale := math.sqrt(_LARGEST_CANVAS / (pixels.shape[0] * pixels.shape[1]))) < 1:
        rows, columns = ((np.arange(int(side * scale)) / scale).astype(int) for side in pixels.shape[:2])
        pixels = pixels[rows[:, np.newaxis], columns]
    height, width, _ = pixels.shape
    if canvas is None:
        canvas = js.OffscreenCanvas.new(width, height)
    elif not hasattr(canvas, "getContext") or not canvas.getContext("2d"):
        raise InputError("`canvas` must be a 2D canvas.")
    canvas.width, canvas.height = width, height
    canvas.getContext("2d").putImageData(_drawable(pixels), 0, 0)
    return canvas


def _with_flat_arrays(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _with_flat_arrays(item) for name, item in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        return [_with_flat_arrays(item) for item in value]
    return value.ravel() if isinstance(value, np.ndarray) else value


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
    """Copy RGB or RGBA."""
    values = np.empty(len(data), np.uint8)
    data.assign_to(values)
    return values.reshape(size[1], size[0], -1)


class _CanvasPicture:
    def __init__(self, picture: Any, warping: Any) -> None:
        self._picture = picture
        self._warping = warping
        self.size: Size = (picture.width, picture.height)

    def resample(self, region: Region, size: Size, smoothing: Smoothing = "none") -> Array:
        with translating(InputError):
            return _pixels(self._picture.resample(*region, *size, smoothing), size)

    def warp(self, to_picture: Affine, size: Size) -> Array:
        with translating(InputError):
            return _pixels(self._warping.warp(self._picture, *to_picture, *size), size)

    def rgba(self) -> Array:
        with translating(InputError):
            return _pixels(self._picture.rgba(), self.size)

    def close(self) -> None:
        self._picture.close()


class _ShrunkPicture:
    """One that the page has already scaled to the model's input, so that few pixels cross to the worker."""

    def __init__(self, picture: Any) -> None:
        self._data = picture.shrunk
        self._sampling = picture.sampling
        self.size: Size = (picture.width, picture.height)

    def resample(self, region: Region, size: Size, smoothing: Smoothing = "none") -> Array:
        if json.loads(self._sampling) != [list(region), list(size), smoothing]:
            raise RuntimeError(
                "The page scaled this picture as the task's `sampling` said, which is not how it is read."
            )
        return _pixels(self._data, size)

    def warp(self, to_picture: Affine, size: Size) -> Array:
        return self.rgba()

    def rgba(self) -> Array:
        raise NotImplementedError("A task that needs every pixel names no sampling, so nothing is shrunk for it.")

    def close(self) -> None:
        """Nothing is held but memory."""
