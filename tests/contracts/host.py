"""What both hosts must do. It needs only numpy, so that it runs as it is inside Pyodide."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tasklib import DownloadError, InputError
from tasklib.api.cache import SHARED
from tasklib.core.settings import current_settings
from tasklib.downloads.load import Load
from tasklib.host import network
from tasklib.host.interface import Request
from tasklib.inputs.pictures import opened_picture


async def failure(work):
    try:
        await work
    except Exception as error:
        return type(error), str(error)
    return None, ""


async def read(source, sha256=None, *, cached=True, **options):
    async with Load(current_settings(), options, SHARED, cached=cached) as load:
        return bytes(await load.read(source, sha256))


async def rgba_of(source):
    async with opened_picture(source) as picture:
        return picture.rgba()


async def resampled(source, size=None, region=None, smoothing="none"):
    """The RGB pixels of a region, which is by default the whole picture at its own size."""
    async with opened_picture(source) as picture:
        return picture.resample(region or (0, 0, *picture.size), size or picture.size, smoothing)[..., :3]


async def check_downloads(site):
    reports = []
    data = await read(f"{site}/dist/samples/astronaut.png", on_progress=reports.append)
    assert data.startswith(b"\x89PNG")
    assert reports[-1].loaded == reports[-1].total == len(data)
    kind, message = await failure(read(f"{site}/absent.bin"))
    assert kind is DownloadError
    assert "absent.bin: HTTP 404" in message


async def check_requests(site):
    found = await network.exchange(Request(f"{site}/dist/samples/CREDITS.txt", 10), None)
    assert found.status == 200
    assert found.headers["content-type"] == "text/plain"
    assert b"NASA" in found.body
    assert (await network.exchange(Request(f"{site}/absent", 10), None)).status == 404


async def check_paths(site):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "é.bin")).write_bytes(b"abc")
        assert await read(path) == await read(str(path)) == b"abc"
        assert (await failure(read(Path(folder, "absent"))))[0] is DownloadError


async def check_sampling_is_plain_bilinear(site):
    pixels = np.random.default_rng(0).integers(0, 256, (16, 24, 3), np.uint8)
    assert np.array_equal(await resampled(pixels), pixels)
    assert np.array_equal(await resampled(pixels, (8, 6), (4, 2, 8, 6)), pixels[2:8, 4:12])
    # At a quarter of the size, each sample falls between the middle two of every four rows and columns.
    expected = pixels.reshape(4, 4, 6, 4, 3)[:, 1:3, :, 1:3].mean(axis=(1, 3))
    assert np.abs(await resampled(pixels, (6, 4)) - expected).max() <= 1


async def check_a_warp_turns_and_repeats_the_edge(site):
    pixels = np.random.default_rng(0).integers(0, 256, (16, 24, 3), np.uint8)
    padded = np.pad(pixels, [(5, 3), (4, 4), (0, 0)], "edge")
    async with opened_picture(pixels) as picture:
        assert np.array_equal(picture.warp((0, -1, 24, 1, 0, 0), (16, 24))[..., :3], np.rot90(pixels))
        assert np.array_equal(picture.warp((1, 0, -4, 0, 1, -5), (32, 24))[..., :3], padded)


async def check_grey_and_transparent_pixels(site):
    for pixels, expected in [
        (np.full((2, 2), 90, np.uint8), [90, 90, 90]),
        (np.full((2, 2), 90 * 257, np.uint16), [90, 90, 90]),
        (np.tile(np.uint8([0, 0, 255, 0]), (2, 2, 1)), [255, 255, 255]),
        (np.tile(np.uint8([0, 0, 255, 51]), (2, 2, 1)), [204, 204, 255]),
        (np.tile(np.uint8([1, 2, 3]), (4, 4, 1))[::2, ::2, ::-1], [3, 2, 1]),
    ]:
        assert (await resampled(pixels))[0, 0].tolist() == expected


async def check_what_is_no_picture(site):
    for source in (
        b"text",
        b"",
        None,
        3,
        np.full((2, 2, 3), -1.0),
        np.zeros((0, 2), np.uint8),
        f"{site}/absent.png",
    ):
        assert (await failure(rgba_of(source)))[0] is InputError, source
    assert (await rgba_of(f"{site}/dist/samples/chelsea.png")).shape == (300, 451, 4)


CHECKS = [name for name in dir() if name.startswith("check_")]
