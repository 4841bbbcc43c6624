"""Packs tasklib's own wheel from the installed package, so that it needs no checkout and no build tool."""

import hashlib
from base64 import urlsafe_b64encode
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED

import tasklib
from tasklib.interpreter.made import read_folder, zipped
from tasklib.interpreter.tools import PACKAGE, WEB


def write_wheel(folder: Path) -> Path:
    """Write the wheel and return its path. The same sources give the same bytes, so its bytecode can be cached."""
    stem = f"tasklib_ml-{tasklib.__version__}"
    content = _files_under(PACKAGE, "tasklib") | _files_under(WEB, "tasklib/vendoring/web")
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        content[f"{stem}.dist-info/{name}"] = (distribution("tasklib-ml").read_text(name) or "").encode()
    record = f"{stem}.dist-info/RECORD"
    rows = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in content.items()]
    content[record] = "".join([*rows, f"{record},,\n"]).encode()

    path = folder / f"{stem}-py3-none-any.whl"
    path.write_bytes(zipped(content, ZIP_DEFLATED))
    return path


def _files_under(root: Path, prefix: str) -> dict[str, bytes]:
    """Return the content of each file under `root`, by its name in the wheel."""
    return {f"{prefix}/{name}": content for name, content in read_folder(root).items()}


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
