"""The pages that the browser tests open, and the scripts that several of them run."""

from tasklib.results import camel_case
from tests.support.programs import PROGRAMS
from tests.support.scripts import Scripts

BLANK = b'<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body>'
HELPERS = b"<script>%b</script>" % (PROGRAMS / "page_helpers.js").read_bytes()
SCRIPT_TAG = BLANK + HELPERS + b'<script src="/dist/tasklib.js"></script>'

FIND_FACE, WAIT = Scripts(__file__).findFace, Scripts(__file__).waitForText
LITERT = "/dist/npm/@litertjs/core@2.5.3"
FACE_MODEL = "/dist/npm/@mediapipe/face_detection@0.4.1646425229/face_detection_short_range.tflite"


def in_camel_case(options):
    return {camel_case(name): value for name, value in options.items()}
