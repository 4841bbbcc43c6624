"""What both hosts must do. It needs only numpy, so that it runs as it is inside Pyodide."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tasklib import DownloadError, InputError
from tasklib.downloads import files
from tasklib.host import host
from tasklib.host.interface import Fetch
from tasklib.inputs.pictures import open_picture


async def failure(work):
    try:
        await work
    except Exception as error:
        return type(error), str(error)
    return None, ""


async def check_downloads(site):
    reports = []
    data = await files.read(f"{site}/dist/samples/astronaut.png", Fetch(reports.append))
    assert data.startswith(b"\x89PNG")
    assert (reports[-1].loaded, reports[-1].total) == (len(data), len(data))
    kind, message = await failure(files.read(f"{site}/absent.bin"))
    assert (kind, "absent.bin: HTTP 404" in message) == (DownloadError, True)


async def check_requests(site):
    found = await host.request(f"{site}/dist/samples/CREDITS.txt", None, {}, 10)
    assert (found.status, found.headers["content-type"], b"NASA" in found.body) == (200, "text/plain", True)
    assert (await host.request(f"{site}/absent", None, {}, 10)).status == 404


async def check_paths(site):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "é.bin")).write_bytes(b"abc")
        assert await files.read(path) == await files.read(str(path)) == b"abc"
        assert (await failure(files.read(Path(folder, "absent"))))[0] is DownloadError


async def check_sampling_is_plain_bilinear(site):
    pixels = np.random.default_rng(0).integers(0, 256, (16, 24, 3), np.uint8)
    picture = await open_picture(pixels)
    assert picture.size == (24, 16)
    assert np.array_equal(picture.resample((4, 2, 8, 6), (8, 6))[..., :3], pixels[2:8, 4:12])
    # At a quarter of the size, each sample falls between the middle two of every four rows and columns.
    expected = pixels.reshape(4, 4, 6, 4, 3)[:, 1:3, :, 1:3].mean(axis=(1, 3))
    assert np.abs(picture.resample((0, 0, 24, 16), (6, 4))[..., :3] - expected).max() <= 1


async def check_a_warp_turns_and_repeats_the_edge(site):
    pixels = np.random.default_rng(0).integers(0, 256, (16, 24, 3), np.uint8)
    picture = await open_picture(pixels)
    assert np.array_equal(picture.warp((0, -1, 24, 1, 0, 0), (16, 24))[..., :3], np.rot90(pixels))
    padded = np.pad(pixels, [(5, 3), (4, 4), (0, 0)], "edge")
    assert np.array_equal(picture.warp((1, 0, -4, 0, 1, -5), (32, 24))[..., :3], padded)


async def check_grey_and_transparent_pixels(site):
    for pixels, expected in [
        (np.full((2, 2), 90, np.uint8), [90, 90, 90]),
        (np.full((2, 2), 90 * 257, np.uint16), [90, 90, 90]),
        (np.tile(np.uint8([0, 0, 255, 0]), (2, 2, 1)), [255, 255, 255]),
        (np.tile(np.uint8([0, 0, 255, 51]), (2, 2, 1)), [204, 204, 255]),
        (np.tile(np.uint8([1, 2, 3]), (4, 4, 1))[::2, ::2, ::-1], [3, 2, 1]),
    ]:
        assert (await open_picture(pixels)).resample((0, 0, 2, 2), (2, 2))[0, 0, :3].tolist() == expected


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
        assert (await failure(open_picture(source)))[0] is InputError, source
    assert (await open_picture(f"{site}/dist/samples/chelsea.png")).size == (451, 300)


CHECKS = [name for name in dir() if name.startswith("check_")]
