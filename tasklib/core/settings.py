"""The few settings that hold for every model. A load takes them as they are when it begins."""

import math
import os
from dataclasses import dataclass, field
from types import EllipsisType, NoneType
from typing import Any

from tasklib.core.errors import InputError

JSDELIVR = "https://cdn.jsdelivr.net/npm/"
HUB = "https://huggingface.co/"


@dataclass(frozen=True)
class Settings:
    """Each address ends in a slash."""

    cdn: str = JSDELIVR
    bundled: str | None = None
    """Where the script tag has its own copy of the pinned packages."""
    cache_limit: int | None = None
    hub: str = HUB
    hub_token: str | None = field(default=None, repr=False)


_configured: dict[str, Any] = {"cdn": None, "cache_limit": None}


def current_settings() -> Settings:
    """Return what `configure` says, or else the environment."""
    limit, token = _configured["cache_limit"], os.environ.get("HF_TOKEN", "").strip()
    if limit is None and (variable := os.environ.get("TASKLIB_CACHE_LIMIT")):
        limit = _byte_count(variable, "TASKLIB_CACHE_LIMIT")
    if not (token.isascii() and token.isprintable()):  # An HTTP library's complaint would show it.
        raise InputError("HF_TOKEN must be one line of plain text.")
    return Settings(
        cdn=(_configured["cdn"] or os.environ.get("TASKLIB_CDN") or JSDELIVR).removesuffix("/") + "/",
        cache_limit=limit,
        hub=(os.environ.get("HF_ENDPOINT") or HUB).rstrip("/") + "/",
        hub_token=token or None,
    )


def configure(
    *, cdn: str | os.PathLike[str] | EllipsisType | None = ..., cache_limit: int | EllipsisType | None = ...
) -> None:
    """Change what holds for every model that is loaded from now on. What is left out stays as it is.

    Args:
        cdn: A URL or a folder with jsDelivr's layout, from which npm packages are taken. None is the default.
        cache_limit: How many bytes the cache may hold. After each load, the least recently used files beyond that
            are removed, but for those of open models. None is the default: no limit, or TASKLIB_CACHE_LIMIT's.

    Raises:
        InputError: `cdn` is neither text nor a path, or `cache_limit` is not a number of bytes.
    """
    if not isinstance(cdn, (str, os.PathLike, NoneType, EllipsisType)):
        raise InputError(f"`cdn` must be a URL or a folder, not {cdn!r}.")
    if cache_limit is not ...:
        _configured["cache_limit"] = None if cache_limit is None else _byte_count(cache_limit, "`cache_limit`")
    if cdn is not ...:
        _configured["cdn"] = None if cdn is None else os.fspath(cdn)


def _byte_count(given: object, name: str) -> int:
    try:
        count = float(str(given))
    except ValueError:
        count = math.nan
    if not 0 <= count < math.inf:
        raise InputError(f"{name} must be a number of bytes, such as 2e9, not {given!r}.")
    return int(count)
