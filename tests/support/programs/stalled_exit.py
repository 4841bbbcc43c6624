"""Begins a download that never ends, and returns once standard input is closed."""

import asyncio
import sys

import tasklib


async def main():
    load_tensor = tasklib.load_tensor
    assert "httpx" not in sys.modules
    reading = asyncio.ensure_future(load_tensor(sys.argv[1]))
    await asyncio.to_thread(sys.stdin.read)
    assert not reading.done()


asyncio.run(main())
