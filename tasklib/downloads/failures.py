"""What a server's refusal means: whether to try again, after how long, and what to tell the user."""

import math
import re
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from tasklib.core.errors import DownloadError
from tasklib.host import IN_BROWSER
from tasklib.host.interface import NO_ANSWER, Response

FORBIDDEN = (401, 403)
ABSENT = (*FORBIDDEN, 404)
"""The statuses with which hosts answer for a file that they lack."""

_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_HTTP_DATE = re.compile(r"\w+, (\d\d) (\w{3}) (\d{4}) (\d\d):(\d\d):(\d\d) GMT")


def is_transient(status: int | None) -> bool:
    """Whether the same request may well succeed later."""
    return status is not None and (status in (NO_ANSWER, 408, 429) or status >= 500)


def asked_wait(headers: Mapping[str, str]) -> float:
    """Return for how many seconds a server asks to be left alone. Hugging Face says that in RateLimit."""
    retry_after = headers.get("retry-after", "").strip()
    if retry_after.isdecimal():
        return float(retry_after)
    if date := _HTTP_DATE.fullmatch(retry_after):  # The script tag's Python has no `email` to read it.
        day, month, year, hour, minute, second = date.groups()
        try:
            then = datetime(int(year), _MONTHS.index(month) // 3 + 1, int(day), tzinfo=UTC).timestamp()
        except ValueError:
            return 0
        return max(0, then + 3600 * int(hour) + 60 * int(minute) + int(second) - time.time())
    used_up = re.findall(r";\s*r=0\s*;\s*t=(\d+)", headers.get("ratelimit", ""))
    return max(map(float, used_up), default=0)


def refused(url: str, response: Response, *, is_on_hub: bool = False) -> DownloadError:
    status, wait = response.status, asked_wait(response.headers)
    if status == NO_ANSWER:
        advice = "Check the network, and that the server allows this page (CORS)."
        return DownloadError(f"Could not reach {url}: no answer came that this page may read. {advice}", status=status)
    later = f"in {math.ceil(wait)} s" if wait else "later"
    if status == 429:
        advice = f"The server has had too many requests. Try again {later}."
    elif is_transient(status):
        advice = f"The server has a fault or is busy. Try again {later}."
    elif status in FORBIDDEN and is_on_hub:
        how = "in `headers`, as Authorization: Bearer TOKEN" if IN_BROWSER else "in the variable HF_TOKEN"
        advice = (
            "The repository is private or gated, or is not there. Check its name, accept any terms on its page, "
            f"and give a token that may read it {how}."
        )
    elif status in FORBIDDEN:
        advice = "Check the address. If the file is private, pass `headers`."
    else:
        advice = "Check the address."
    return DownloadError(f"Could not download {url}: HTTP {status}. {advice}", status=status)


def all_failed(failures: Sequence[DownloadError]) -> DownloadError:
    """Join the failures of a file's mirrors. It is absent only if each of them has said so."""
    unsure = [failure for failure in failures if failure.status not in ABSENT]
    return DownloadError(" ".join(map(str, failures)), status=(unsure or failures)[0].status)


def unreadable(path: str, error: Exception) -> DownloadError:
    is_missing = isinstance(error, (FileNotFoundError, NotADirectoryError, IsADirectoryError))
    reason = getattr(error, "strerror", error)
    return DownloadError(f"Could not read {path}: {reason}. Check the path.", status=404 if is_missing else None)
