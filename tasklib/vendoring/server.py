"""Serves a folder on loopback, with the headers that let WebAssembly use threads."""

import contextlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

# "credentialless" would spare other hosts the need for CORS, but Safari lacks it.
ISOLATION = {"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp"}


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    extensions_map = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}  # noqa: RUF012

    def extra_headers(self) -> dict[str, str]:
        return ISOLATION | {"Cache-Control": "no-cache"}

    def end_headers(self) -> None:
        for name, value in self.extra_headers().items():
            self.send_header(name, value)
        super().end_headers()

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # The browser has moved on.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet."""


def serve(folder: Path, port: int) -> None:
    handler = partial(Handler, directory=str(folder))
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), handler)
    except (OSError, OverflowError):
        print(f"Port {port} is not free, so this is another.")
        server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    print(f"Open http://127.0.0.1:{server.server_port}/", flush=True)
    with server, contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()
