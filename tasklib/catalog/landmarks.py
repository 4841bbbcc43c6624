"""The built-in models that find the points of faces, hands and bodies. MediaPipe's packages pack several in a file."""

from functools import partial

from tasklib.catalog.entry import Entry, Variant, index
from tasklib.catalog.publishers import OWN_MODEL
from tasklib.core.enums import Task
from tasklib.formats.bundle import MESH
from tasklib.results import LandmarkResult
from tasklib.runtimes.packages import NpmFile

_face_assets = partial(NpmFile, "@mediapipe/face_mesh", "0.4.1657299874", "face_mesh_solution_packed_assets.data")
_hands_file = partial(NpmFile, "@mediapipe/hands", "0.4.1675469240")
_pose_file = partial(NpmFile, "@mediapipe/pose", "0.5.1675469404")

_PALM_DETECTORS = {"full": (11, 2341291), "lite": (2341291, 4326731)}


def _hands(variant: str) -> Variant:
    detector = _hands_file("hands_solution_packed_assets.data", _PALM_DETECTORS[variant])
    return Variant([_hands_file(f"hand_landmark_{variant}.tflite")], {"variant": variant}, parts={"detector": detector})


def _pose(variant: str) -> Variant:
    detector = _pose_file("pose_solution_packed_assets.data")
    return Variant([_pose_file(f"pose_landmark_{variant}.tflite")], {"variant": variant}, parts={"detector": detector})


BLAZEPOSE = [_pose("full"), _pose("lite")]


@index(Task.FACE_LANDMARKS)
class FaceLandmarks:
    """The mesh of each face."""

    class FaceMesh:
        TFLite = Entry[LandmarkResult](
            "MediaPipe Face Mesh: 468 points on each face",
            [
                Variant(
                    [_face_assets((2495952, 3737848))],
                    parts={"detector": _face_assets((3757224, 3986256)), MESH: _face_assets((3737848, 3757224))},
                )
            ],
            megabytes=4.0,
        )

    class CustomModel:
        TFLite = Entry[LandmarkResult](OWN_MODEL)


@index(Task.HAND_LANDMARKS)
class HandLandmarks:
    """The joints of each hand."""

    class Hands:
        TFLite = Entry[LandmarkResult](
            "MediaPipe Hands: 21 points on each hand", [_hands("full"), _hands("lite")], megabytes=9.8
        )

    class CustomModel:
        TFLite = Entry[LandmarkResult](OWN_MODEL)


@index(Task.POSE_LANDMARKS)
class PoseLandmarks:
    """The joints of each body."""

    class BlazePose:
        TFLite = Entry[LandmarkResult]("BlazePose: 33 points on each body, and its mask", BLAZEPOSE, megabytes=9.4)

    class CustomModel:
        TFLite = TFJS = ONNX = Remote = Entry[LandmarkResult](OWN_MODEL)
