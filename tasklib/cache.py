"""What has been downloaded and kept: in Cache Storage in a browser, and in the user's cache folder on CPython."""

from tasklib.host import host
from tasklib.host.interface import CachedFile


async def list_cache() -> list[CachedFile]:
    return await host.list_cache()


async def clear_cache(url: str | None = None) -> None:
    """Remove one file, or all."""
    await host.clear_cache(url)
