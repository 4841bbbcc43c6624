"""Servers for the tests and benchmarks. All bind loopback, and one stands in for the publishers' hosts."""

import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from threading import Thread
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

import trustme

from tasklib.vendoring.server import ISOLATION, Handler
from tools.harness.downloads import ROOT, npm_package

DATA = ROOT.parent / "shared/data"
"""Real models, photos and published results, which are not part of the repository."""

PUBLISHERS = (
    "cdn.jsdelivr.net",
    "storage.googleapis.com",
    "huggingface.co",
    "cas-bridge.xethub.hf.co",
    "tfhub.dev",
    "raw.githubusercontent.com",
)
AUTHORITY = trustme.CA()

Target = Path | bytes | int | Callable[[Handler], None]
"""A folder, a file, a body, an error status, or a function that answers."""
Routes = dict[str, Target]


@dataclass
class Site:
    """What a server serves, and what it was asked for."""

    url: str = ""
    port: int = 0
    routes: Routes = field(default_factory=dict)
    """What is served for each prefix of a path. The longest matching prefix wins."""
    requests: list[str] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)
    has_etags: bool = False

    def find(self, path: str) -> Target:
        for prefix in sorted(self.routes, key=len, reverse=True):
            if path.startswith(prefix):
                target = self.routes[prefix]
                return target / path.removeprefix(prefix) if isinstance(target, Path) else target
        return 404


@contextmanager
def serving(routes: Routes, *, isolated: bool = False, as_publishers: bool = False) -> Iterator[Site]:
    """Serve `routes` on a free port. With `as_publishers`, it speaks HTTPS and each route starts with a host."""
    site = Site(routes=dict(routes), headers={"Access-Control-Allow-Origin": "*", "Cache-Control": "no-store"})
    if isolated:
        site.headers |= ISOLATION

    class SiteHandler(Handler):
        def extra_headers(self) -> dict[str, str]:
            return site.headers

        def do_OPTIONS(self) -> None:
            """Let a page of any origin send the headers that it asks to."""
            self.send_response(204)
            self.send_header("Access-Control-Allow-Headers", self.headers["Access-Control-Request-Headers"] or "")
            self.end_headers()

        def send_head(self) -> BinaryIO | None:
            path = unquote(urlsplit(self.path).path)
            if as_publishers:
                path = self.headers["Host"] + path
            if self.command == "GET":
                site.requests.append(path)
            found = site.find(path)
            if callable(found):
                found(self)
                return None
            version = None
            if isinstance(found, Path) and found.is_file():
                version = f'"{found.stat().st_mtime_ns:x}"' if site.has_etags else None
                found = found.read_bytes()
            elif isinstance(found, Path):
                found = 404
            if isinstance(found, int):
                self.send_error(found)
                return None
            self.send_response(200)
            self.send_header("Content-Type", self.guess_type(path))
            self.send_header("Content-Length", str(len(found)))
            if version:
                self.send_header("ETag", version)
            self.end_headers()
            return BytesIO(found)

    with running(SiteHandler, as_publishers=as_publishers) as port:
        site.port, site.url = port, f"http://127.0.0.1:{port}"
        yield site


@contextmanager
def running(handler: Callable[..., SimpleHTTPRequestHandler], *, as_publishers: bool = False) -> Iterator[int]:
    """Serve in a thread, and yield the port."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if as_publishers:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            AUTHORITY.issue_cert(*PUBLISHERS).configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def jsdelivr_routes(*specs: str) -> Routes:
    """Return routes that serve whole npm packages at their jsDelivr addresses."""
    return {f"cdn.jsdelivr.net/npm/{spec}/": npm_package(spec) for spec in specs}
