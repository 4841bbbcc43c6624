"""What common static hosts refuse."""

from pathlib import Path

_MEBIBYTE = 2**20
_LARGEST_FILE = 25 * _MEBIBYTE


def is_too_large(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > _LARGEST_FILE


def size_warnings(folder: Path) -> list[str]:
    """Return a sentence for each file in a folder that a host may refuse."""
    return [
        f"{path.relative_to(folder).as_posix()} is {path.stat().st_size / _MEBIBYTE:.1f} MiB, and some static hosts, "
        "such as Cloudflare Pages, take no file over 25 MiB. If yours does not, name only the models and backends that "
        "you use, or serve the folder from object storage."
        for path in sorted(filter(is_too_large, folder.rglob("*")))
    ]
