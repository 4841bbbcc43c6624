"""The pages that the benchmarks run in."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.link import Link
from benchmarks.tables import MODELS
from tasklib.formats.tflite_editing import edited
from tasklib.formats.tflite_graph import Graph
from tools.harness.browsers import chromium
from tools.harness.downloads import ROOT, npm_package
from tools.harness.exports import EXPORTS
from tools.harness.loopback import DATA, Routes, serving

PEERS = {
    "old": "@tensorflow-models/tasks@0.0.1-alpha.8",
    "old-runtime": "@tensorflow/tfjs-tflite@0.0.1-alpha.3",
    "mediapipe": "@mediapipe/tasks-vision@0.10.35",
    "transformers": "@huggingface/transformers@4.3.2",
    "transformers-runtime": "onnxruntime-web@1.31.0-dev.20260914-8d85527a0",
    "tokenizers": "@huggingface/tokenizers@0.2.0",
    "litert": "@litertjs/core@2.5.3",
    "litert-utils": "@litertjs/wasm-utils@2.5.3",
}
_FLAGS = ("--js-flags=--expose-gc", "--enable-precise-memory-info")
_IMPORTS = json.dumps({"imports": {"@litertjs/wasm-utils": "/litert-utils/dist/index.js"}})
_PAGE = (
    f'<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><script type="importmap">{_IMPORTS}</script>'
)


def case(name: str) -> dict[str, str]:
    job, model, photo, expected = MODELS[name]
    return {
        "job": job,
        "model": f"/data/models/{model}.tflite",
        "photo": f"/data/images/{photo}.jpg",
        "expected": expected,
    }


@contextmanager
def browser(
    *, isolated: bool = False, megabits: float | None = None, routes: Routes | None = None
) -> Iterator[Callable[..., Any]]:
    """A new browser, as a function that calls an export of one of this folder's scripts in a fresh page."""
    routes = {
        **(routes or {}),
        "/dist/": ROOT / "dist",
        "/benchmarks/": ROOT / "benchmarks",
        "/data/": DATA,
        "/exports/": EXPORTS,
    }
    routes |= {f"/{name}/": npm_package(spec) for name, spec in PEERS.items()} | {"/page.html": _PAGE.encode()}
    # The bare runtime, too, needs the shapes that the SSD leaves out.
    graph = Graph((DATA / f"models/{MODELS['SSD'][1]}.tflite").read_bytes())
    routes["/sized-ssd.tflite"] = b"".join(map(bytes, edited(graph, graph.detection_shapes)))
    if megabits:
        routes = {"/": Link(routes, megabits).answer}
    with serving(routes, isolated=isolated) as site, chromium(None, *_FLAGS) as page:
        time.sleep(2)  # A new browser is busy with itself for a while.
        site.has_etags = True
        site.headers["Cache-Control"] = "max-age=3600"
        page.driver.set_script_timeout(3000)
        page.driver.command_executor.client_config.timeout = 3000  # type: ignore[union-attr]

        def call(script: str, function: str, **settings: object) -> Any:
            body = f"return (await import('/benchmarks/{script}.js')).{function}(settings)"
            return page.open(f"{site.url}/page.html").run(body, settings=settings)

        yield call
