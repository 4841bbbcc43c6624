"""How long a server asks to be left alone."""

import time
from email.utils import formatdate

import pytest

from tasklib.downloads.failures import asked_wait


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": " 12 "}, 12),
        ({"retry-after": "soon"}, 0),
        ({"retry-after": "Sun, 06 Nov 1994 08:49:37 GMT"}, 0),
        ({"retry-after": "Sun, 31 Feb 2094 08:49:37 GMT"}, 0),
        ({"ratelimit": '"resolvers";r=0;t=240'}, 240),
        ({"ratelimit": '"resolvers";r=9;t=240'}, 0),
    ],
)
def test_seconds(headers, seconds):
    assert asked_wait(headers) == seconds


@pytest.mark.parametrize("days", range(1, 366, 28))
def test_a_date_in_any_month(days):
    date = formatdate(time.time() + days * 86_400, usegmt=True)
    assert asked_wait({"retry-after": date}) == pytest.approx(days * 86_400, abs=60)
