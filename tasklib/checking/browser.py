"""Runs the entries that need a browser in a headless one, on a vendored folder that is served on loopback."""

import asyncio
import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from functools import partial
from http import HTTPStatus
from http.server import ThreadingHTTPServer
from pathlib import Path
from queue import Empty, Queue
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from tasklib.catalog.entry import Entry, Variant
from tasklib.checking.samples import sample_for
from tasklib.core.errors import BackendError, ModelError, TasklibError
from tasklib.host.interface import OnProgress
from tasklib.results.marks import camel_case
from tasklib.vendoring.folder import vendor
from tasklib.vendoring.server import Handler

Outcome = dict[str, Any] | TasklibError

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge")
_FLAGS = (
    "--headless",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--enable-unsafe-swiftshader",  # MediaPipe needs WebGL, if only in software.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
_PAGE = '<!doctype html><meta charset="utf-8"><script type="module" src="page.js"></script>'
_SECONDS_FOR_EACH = 180


async def run(chosen: Sequence[tuple[Entry[Any], Variant]], on_progress: OnProgress, photos: Path) -> list[Outcome]:
    """Return each entry's result for its sample, or what went wrong."""
    program = os.environ.get("CHROME_PATH") or next(filter(None, map(shutil.which, _BROWSERS)), None)
    if not program:
        error = BackendError("It runs only in a browser. Put Chromium or Chrome on the path, or set CHROME_PATH.")
        return [error] * len(chosen)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        site = Path(scratch, "site")
        try:
            await _write_site(site, chosen, on_progress, photos)
        except TasklibError as error:
            return [BackendError(f"Its page could not be built. {error}")] * len(chosen)
        return await asyncio.to_thread(_visit, program, site, Path(scratch, "profile"), len(chosen))


async def _write_site(
    site: Path, chosen: Sequence[tuple[Entry[Any], Variant]], on_progress: OnProgress, photos: Path
) -> None:
    names, jobs = [], []
    for entry, variant in chosen:
        names.append(":".join([entry.name, *(f"{name}={value}" for name, value in variant.choice.items())]))
        sample = sample_for(entry)
        options = {camel_case(name): value for name, value in {**variant.choice, **sample.options}.items()}
        jobs.append({"entry": entry.name, "options": options, "inputs": sample.inputs("photos/")})
    await vendor(site, names, on_progress)
    shutil.copytree(photos, site / "photos")
    shutil.copy(Path(__file__).with_name("page.js"), site)
    (site / "index.html").write_text(_PAGE)
    (site / "jobs.json").write_text(json.dumps(jobs))


def _visit(program: str, site: Path, profile: Path, count: int) -> list[Outcome]:
    posted: Queue[dict[str, Any]] = Queue()

    class Collector(Handler):
        def do_POST(self) -> None:
            posted.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(HTTPStatus.NO_CONTENT)
            self.end_headers()

    command = [program, *_FLAGS, f"--user-data-dir={profile}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium refuses to start its sandbox as root.
        command.append("--no-sandbox")
    outcomes: list[Outcome] = []
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Collector, directory=str(site))) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        command.append(f"http://127.0.0.1:{server.server_port}/")
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                while len(outcomes) < count:
                    answer = posted.get(timeout=_SECONDS_FOR_EACH)
                    outcomes.append(answer.get("result") or ModelError(answer["error"]))
            except Empty:
                outcomes += [BackendError(f"{program} gave no answer.")] * (count - len(outcomes))
            finally:
                process.terminate()
                server.shutdown()
    return outcomes
