"""tasklib's own wheel, packed from the installed package, which may be far from any checkout or build tool."""

import hashlib
from base64 import urlsafe_b64encode
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import tasklib
from tasklib.vendoring.tools import PACKAGE, WEB


def write_wheel(folder: Path) -> Path:
    """The same sources give the same bytes, so that their compiled form can be kept."""
    stem = f"tasklib-{tasklib.__version__}"
    content = {
        f"{prefix}/{path.relative_to(root).as_posix()}": path.read_bytes()
        for prefix, root in (("tasklib", PACKAGE), ("tasklib/vendoring/web", WEB))
        for path in sorted(root.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        content[f"{stem}.dist-info/{name}"] = (distribution("tasklib").read_text(name) or "").encode()
    record = f"{stem}.dist-info/RECORD"
    rows = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in content.items()]
    content[record] = "".join([*rows, f"{record},,\n"]).encode()

    with ZipFile(path := folder / f"{stem}-py3-none-any.whl", "w") as archive:
        for name, data in content.items():
            entry = ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, ZIP_DEFLATED)
    return path


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
