"""Writing a file whole or not at all."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/\w+/fd/\d+")


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or an open descriptor, which cannot be replaced and holds nothing to lose."""
    return bool(_DESCRIPTOR.fullmatch(str(path))) or (path.exists() and not path.is_file() and not path.is_dir())


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Yield a draft that takes the file's place only if the block succeeds. It follows links, and keeps the mode."""
    if is_stream(path):
        with path.open("ab") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    earlier = target.stat() if target.exists() else None
    if earlier:
        target.open("ab").close()  # Renaming would get round a file's being read-only.
    draft = target.with_name(f".{target.name[:50]}.{os.urandom(8).hex()}.part")
    mode = stat.S_IMODE(earlier.st_mode) if earlier else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if earlier:
            with suppress(OSError, AttributeError):  # Only some users and systems can keep the owner too.
                os.chown(draft, earlier.st_uid, earlier.st_gid)
            draft.chmod(mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
