"""Working with a file's URL or path, without reading it."""

import os
import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from tasklib.core.content import Content
from tasklib.core.errors import ModelError

Reference = str | os.PathLike[str]

GIVEN_FILES = "blob:the given files/"
"""The address of the folder that a page's list of files stands for."""


def is_url(location: str) -> bool:
    """A browser extension's own files have such addresses as chrome-extension://id/name."""
    return re.match(r"(https?://|[a-z-]+-extension://|blob:|data:)", location, re.IGNORECASE) is not None


def is_folder(location: str) -> bool:
    """Whether it is a folder on disk, or a URL that ends in a slash before any query."""
    if is_url(location):
        return location.partition("?")[0].endswith("/")
    return Path(location).expanduser().is_dir()


def is_in_a_folder(location: str) -> bool:
    """Whether other files can lie beside it."""
    return location.startswith(GIVEN_FILES) or not location.startswith(("blob:", "data:"))


def origin_of(url: str) -> tuple[str, str]:
    scheme, host, *_ = urlsplit(url)
    return scheme, host.lower().removesuffix(":443" if scheme == "https" else ":80")


def file_name(location: str) -> str:
    """Return the last part of a location, which is short and free of any token in its query."""
    if location.startswith("data:"):
        return "the data URL"
    name = PurePosixPath(unquote(urlsplit(location).path)).name if is_url(location) else Path(location).name
    return name or location


def describe(source: Reference | Content) -> str:
    """Return the name by which a message calls a file."""
    if isinstance(source, str) and source.startswith("hf:"):
        return source
    if isinstance(source, Content):
        return getattr(source, "name", None) or "the given bytes"
    return file_name(os.fspath(source))


def beside(location: str, name: str) -> str:
    """Locate a file that the one at `location` names, or raise `ModelError` if the name leads out of its folder.

    A query carries over, because some hosts sign or route by it.
    """
    plain = unquote(name)
    if plain.startswith(("/", "\\")) or ":" in plain or ".." in re.split(r"[/\\]", plain):
        raise ModelError(f"it names {name}, which is outside its folder. Keep a model's files together.")
    if not is_url(location):
        return str(Path(location).parent / name)
    parts = urlsplit(location)
    folder, _, _ = parts.path.rpartition("/")
    return parts._replace(path=f"{folder}/{name}", fragment="").geturl()


def within(folder: str, name: str) -> str:
    """Locate a file in a folder, by the rules of `beside`."""
    if is_url(folder):
        path, question_mark, query = folder.partition("?")
        neighbour = f"{path.rstrip('/')}/any{question_mark}{query}"
    else:
        neighbour = f"{folder.rstrip('/')}/any"
    return beside(neighbour, name)
