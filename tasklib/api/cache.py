"""What has been downloaded and kept: in Cache Storage in a browser, and in the user's cache folder on CPython."""

from tasklib.downloads.sharing import Shared
from tasklib.host import cache
from tasklib.host.interface import CachedFile

SHARED = Shared()
"""The public functions hand this to each load, so that none repeats another's download or evicts its files."""


async def list_cache() -> list[CachedFile]:
    """Return the URL and the size of each cached file."""
    return await cache.files()


async def clear_cache(url: str | None = None) -> None:
    """Remove what tasklib has cached.

    Args:
        url: Remove only the file that came from this address.
    """
    await cache.clear(url)
