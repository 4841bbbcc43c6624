"""A network of a given speed. The browser's own throttling does not reach its workers, so the server does it."""

import gzip
import time
from functools import cache
from pathlib import Path
from threading import Lock
from urllib.parse import unquote, urlsplit

from tasklib.vendoring.server import Handler
from tools.harness.loopback import Routes, Site

_ROUND_TRIP_SECONDS = 0.02
_PIECE_BYTES = 64 * 1024
_COMPRESSED = (".js", ".mjs", ".wasm", ".json")


@cache
def as_sent(path: Path) -> bytes:
    """Return a file as a web server sends it: gzipped, if it is of a kind that they compress."""
    return gzip.compress(path.read_bytes(), 6) if path.suffix in _COMPRESSED else path.read_bytes()


class Link:
    """Serves some routes. All connections share its speed."""

    def __init__(self, routes: Routes, megabits: float) -> None:
        self._site = Site(routes=routes)
        self._bytes_a_second = megabits * 1e6 / 8
        self._free_at = 0.0
        self._lock = Lock()

    def answer(self, handler: Handler) -> None:
        path = unquote(urlsplit(handler.path).path)
        found = self._site.find(path)
        if not isinstance(found, (Path, bytes)):
            handler.send_error(404)
            return
        body = as_sent(found) if isinstance(found, Path) else found
        time.sleep(_ROUND_TRIP_SECONDS)
        handler.send_response(200)
        handler.send_header("Content-Type", handler.guess_type(path))
        handler.send_header("Content-Length", str(len(body)))
        if path.endswith(_COMPRESSED):
            handler.send_header("Content-Encoding", "gzip")
        handler.end_headers()
        for start in range(0, len(body), _PIECE_BYTES):
            piece = body[start : start + _PIECE_BYTES]
            self._wait_for_turn(len(piece))
            handler.wfile.write(piece)

    def _wait_for_turn(self, size: int) -> None:
        with self._lock:
            self._free_at = sent_at = max(self._free_at, time.monotonic()) + size / self._bytes_a_second
        time.sleep(max(0, sent_at - time.monotonic()))
