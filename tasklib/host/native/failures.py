"""How a request can fail on CPython: the messages, and which failures are worth another try."""

import math
import time
from email.utils import parsedate_to_datetime

from tasklib.core.errors import DownloadError

RETRY_PAUSES = (0.25, 0.75)
"""The seconds to wait before the second and the third try."""
NO_ANSWER = 0
"""The `status` of a `DownloadError` when no whole answer came."""


class Refusal(Exception):
    """A server answered a download with an error status. It becomes a `DownloadError` if no retry helps."""

    def __init__(self, status: int, wait: float) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status
        self.wait = wait
        """For how many seconds the server asks to be left alone."""


def is_transient(error: DownloadError) -> bool:
    """Whether the same request may well succeed later."""
    if error.status is None:
        return False
    return error.status in (NO_ANSWER, 408, 429) or error.status >= 500


def retry_after(header: str | None) -> float:
    """Read a Retry-After header as seconds from now. It may hold a number or a date."""
    if not header:
        return 0
    if header.strip().isdecimal():
        return float(header)
    try:
        return max(0, parsedate_to_datetime(header).timestamp() - time.time())
    except ValueError:
        return 0


def refused(url: str, status: int, wait: float) -> DownloadError:
    later = f"in {math.ceil(wait)} s" if wait else "later"
    if status == 429:
        advice = f"The server has had too many requests. Try again {later}."
    elif status == 408 or status >= 500:
        advice = f"The server has a fault or is busy. Try again {later}."
    elif status in (401, 403):
        advice = "Check the address, and that the file is public."
    else:
        advice = "Check the address."
    return DownloadError(f"Could not download {url}: HTTP {status}. {advice}", status=status)


def timed_out(url: str, timeout: float) -> DownloadError:
    return DownloadError(f"{url} sent nothing for {timeout:g} s. Raise `timeout`.", status=NO_ANSWER)


def unreachable(url: str, reason: object) -> DownloadError:
    return DownloadError(f"Could not reach {url}: {reason}. Check the address and the network.", status=NO_ANSWER)


def broke_off(url: str, loaded: int, total: int | None) -> DownloadError:
    where = f"after {loaded}" if total is None else f"at {loaded} of {total}"
    return DownloadError(f"Could not download {url}: it broke off {where} bytes.", status=NO_ANSWER)
