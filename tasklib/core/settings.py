"""The few settings that hold for every model."""

import math
import os
from dataclasses import dataclass
from types import EllipsisType, NoneType

from tasklib.core.errors import InputError

JSDELIVR = "https://cdn.jsdelivr.net/npm/"


@dataclass
class Settings:
    cdn: str | None = None
    cache_limit: int | None = None
    bundled: str | None = None
    """Where the script tag has its own copy of the pinned packages."""

    @property
    def base(self) -> str:
        return (self.cdn or os.environ.get("TASKLIB_CDN") or JSDELIVR).removesuffix("/") + "/"

    @property
    def cache_bytes(self) -> int | None:
        variable = os.environ.get("TASKLIB_CACHE_LIMIT")
        return (
            _byte_count(variable, "TASKLIB_CACHE_LIMIT") if variable and self.cache_limit is None else self.cache_limit
        )

    @property
    def pinned_base(self) -> str:
        return self.bundled if self.bundled and not self.cdn else self.base


settings = Settings()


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
        settings.cache_limit = None if cache_limit is None else _byte_count(cache_limit, "`cache_limit`")
    if cdn is not ...:
        settings.cdn = None if cdn is None else os.fspath(cdn)


def _byte_count(given: object, name: str) -> int:
    try:
        count = float(str(given))
    except ValueError:
        count = math.nan
    if not 0 <= count < math.inf:
        raise InputError(f"{name} must be a number of bytes, such as 2e9, not {given!r}.")
    return int(count)
