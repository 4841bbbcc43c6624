"""Telling whether two sets of files are the same."""

import hashlib
from collections.abc import Iterable

from tasklib.core.content import Content


def digest_of(files: Iterable[Content]) -> str:
    """Neither their names nor their order count."""
    each = sorted(hashlib.sha256(bytes(file)).digest() for file in files)
    return hashlib.sha256(b"".join(each)).hexdigest()
