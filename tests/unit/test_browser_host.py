"""The Pyodide host's way with PIL images. PyPI has no Pillow for Pyodide, so this runs here, with no JavaScript."""

import runpy
import sys
from unittest.mock import Mock

from PIL import Image

from tools.harness.downloads import ROOT


async def test_a_pil_image_is_read_by_pillow_and_flattened_onto_white(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyodide.ffi", Mock(JsProxy=type("JsProxy", (), {})))
    for name in ("js", "tasklib.host.browser", "tasklib.host.browser.javascript"):
        monkeypatch.setitem(sys.modules, name, Mock())
    open_picture = runpy.run_path(ROOT / "tasklib/host/browser/__init__.py")["open_picture"]
    picture = await open_picture(Image.new("RGBA", (3, 2), (0, 0, 255, 51)))
    assert picture.size == (3, 2)
    assert picture.resample((0, 0, 3, 2), (1, 1)).tolist() == [[[204, 204, 255]]]
