"""The pages that the browser tests open, and the scripts that several of them run."""

from tasklib.results.marks import camel_case
from tests.support.programs import PROGRAMS
from tests.support.scripts import Scripts
from tools.harness.downloads import DIST

BLANK = b'<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body>'
HELPERS = b"<script>%b</script>" % (PROGRAMS / "page_helpers.js").read_bytes()
SCRIPT_TAG = BLANK + HELPERS + b'<script src="/dist/tasklib.js"></script>'

FIND_FACE, WAIT = Scripts(__file__).findFace, Scripts(__file__).waitForText
LITERT = "/dist/npm/@litertjs/core@2.5.3"
FACE_MODEL = "/dist/npm/@mediapipe/face_detection@0.4.1646425229/face_detection_short_range.tflite"


def adapted(path):
    """Return the path on the site of the script that a page runs in the place of a package's own."""
    original = DIST / path.removeprefix("/dist/")
    [found] = original.parent.glob(f"{original.stem}.{'[0-9a-f]' * 8}.mjs")
    return f"/dist/{found.relative_to(DIST)}"


def in_camel_case(options):
    return {camel_case(name): value for name, value in options.items()}
