"""The sample photos. They come with scikit-image, so that the repository holds none."""

from pathlib import Path
from zipfile import ZipFile

from tasklib.vendoring import tools

_CREDITS = {
    "astronaut.png": "Eileen Collins, by NASA. Public domain.",
    "chelsea.png": "Chelsea the cat, by Stefan van der Walt. CC0.",
    "coffee.png": "A cup of coffee, by Rachel Michetti. CC0.",
}


def write_samples(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with ZipFile(tools.wheel("scikit-image==0.26.0", platform="manylinux_2_28_x86_64")) as archive:
        for name in _CREDITS:
            (folder / name).write_bytes(archive.read(f"skimage/data/{name}"))
    lines = [f"{name}: {credit} From scikit-image.\n" for name, credit in _CREDITS.items()]
    (folder / "CREDITS.txt").write_text("".join(lines), "utf-8")
