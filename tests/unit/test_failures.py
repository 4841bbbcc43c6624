"""How long to wait before another try."""

import asyncio
import time
from email.utils import formatdate
from unittest.mock import AsyncMock

import pytest

from tasklib.downloads.failures import asked_wait
from tasklib.downloads.policy import RETRY_PAUSES, with_retries
from tasklib.host.interface import NO_ANSWER, Request, Response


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


@pytest.mark.parametrize(("status", "pauses"), [(503, list(RETRY_PAUSES)), (NO_ANSWER, [0, 0])])
async def test_an_answer_that_a_page_may_not_read_costs_no_pause(monkeypatch, status, pauses):
    """Without CORS headers, nginx answers so for every file that it lacks."""
    monkeypatch.setattr(asyncio, "sleep", sleep := AsyncMock())
    await with_retries(AsyncMock(return_value=Response(status, {})), Request("http://127.0.0.1/config.json", 30))
    assert [call.args[0] for call in sleep.call_args_list] == pauses
