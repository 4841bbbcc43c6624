"""`tasklib vendor` writes a static folder that holds what a page needs, and works under any path."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from tasklib.core.settings import current_settings
from tasklib.downloads.pins import pins
from tasklib.host.interface import OnProgress, verify
from tasklib.interpreter import tools
from tasklib.interpreter.distribution import write_distribution
from tasklib.interpreter.folder import write_interpreter
from tasklib.loading import hub
from tasklib.loading.sources import Source
from tasklib.vendoring.adapted import write_adapted
from tasklib.vendoring.destination import deliver, hashes_of, written_before
from tasklib.vendoring.hosts import is_too_large
from tasklib.vendoring.manifest import manifest
from tasklib.vendoring.publishers import published_files
from tasklib.vendoring.samples import write_samples
from tasklib.vendoring.scripts import write_scripts
from tasklib.vendoring.selection import Selection, everything, select


async def vendor(
    out: Path,
    names: Sequence[str],
    on_progress: OnProgress | None = None,
    *,
    cdn: bool = False,
    playground: bool = False,
) -> None:
    """Write the folder `out`.

    Args:
        out: An empty or absent folder, or one that this function wrote before.
        names: The runtimes and entries to include. If empty, every runtime and the models that come from npm.
        on_progress: It is told of the models' downloads.
        cdn: Whether Pyodide and the npm files stay on their CDN.
        playground: Whether to add the playground and its sample photos.

    Raises:
        InputError: A name is unknown, or `out` holds files that must not be replaced.
        DownloadError: A file cannot be fetched.
    """
    written_before(out)  # This refuses someone else's folder before the slow work begins.
    selection = select(names) if names else everything()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        moved = await _write_models(folder, selection, on_progress)
        _write_library(folder, () if cdn else selection.packages, moved, cdn=cdn, playground=playground)
        if playground or not (names or cdn):  # The playground runs a visitor's Python in it.
            write_distribution(folder)
        if playground:
            write_samples(folder / "samples")
        deliver(folder, out)


def write_npm_package(folder: Path) -> None:
    """Write what is published on npm. A file that static hosts refuse stays on its CDN, and makes room for the rest."""
    packages = everything().packages
    large = {name for name in packages if is_too_large(tools.npm_file(name))}
    _write_library(folder, packages - large, {}, left_out=[f"npm/{name}" for name in large])


def _write_library(
    folder: Path,
    packages: Collection[str],
    moved: Mapping[str, str],
    *,
    cdn: bool = False,
    playground: bool = False,
    left_out: Collection[str] = (),
) -> None:
    for name in packages:
        _write(folder / "npm" / name, verify(name, tools.npm_file(name).read_bytes(), pins()[name]))
    write_interpreter(folder, cdn=cdn)
    # All that is there so far is fetched by the script, which checks it against these hashes.
    hashes = hashes_of(folder)
    scripts = write_adapted(folder, packages)
    write_scripts(folder, manifest(moved, hashes, scripts, cdn=cdn, left_out=left_out), playground=playground)


async def _write_models(folder: Path, selection: Selection, on_progress: OnProgress | None) -> dict[str, str]:
    """Write the models' files, and return the local path for each URL. A URL that ends in "/" is a whole folder."""
    moved: dict[str, str] = {}
    settings = current_settings()

    def redirect(url: str) -> str:
        published = hub.without_mirror(url, settings)
        parts = urlsplit(published)
        made = f".{parts.fragment}" if parts.fragment else ""  # A checkpoint is vendored as the built model.
        return moved.setdefault(published, f"models/{parts.hostname}{parts.path}{made}")

    for variant in selection.variants:
        downloads = await published_files(variant, settings, on_progress)
        for url, data in downloads.items():
            _write(folder / redirect(url), bytes(data))
        for mirror in variant.mirrors:
            if isinstance(mirror, Source) and mirror.file:
                redirect(mirror.address(settings))
    return moved


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
