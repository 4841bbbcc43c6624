"""Letting commands that change one file take turns."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The system ends the lock with its process, and no file is left behind."""
    descriptor = _acquired(Path(os.path.realpath(path)))
    try:
        yield
    finally:
        os.close(descriptor)


if sys.platform == "win32":
    import msvcrt

    def try_lock(descriptor: int) -> bool:
        try:
            os.lseek(descriptor, 0, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

    def _acquired(path: Path) -> int:
        while True:
            try:
                return os.open(f"{path}.lock", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
            except FileExistsError:
                time.sleep(0.05)

else:
    import fcntl

    def try_lock(descriptor: int) -> bool:
        """Lock an open file until it is closed, unless another process has. Some network disks have no locks."""
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
        return True

    def _acquired(path: Path) -> int:
        """The file itself is replaced, so it is its folder that is locked."""
        descriptor = os.open(path.parent, os.O_RDONLY)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        return descriptor
