"""Landmarks on video: faces beside MediaPipe's FaceLandmarker, and hands and pose beside their bare networks."""

import os
from collections.abc import Mapping
from statistics import median

from benchmarks.site import browser
from benchmarks.tables import head, row, spread

_NPM = "/dist/npm/@mediapipe"
_FACE = {"kind": "face", "photo": "portrait.jpg", "model": "/data/models/face_landmarker.task"}
_HAND = {"kind": "hand", "photo": "hands.jpg", "network": f"{_NPM}/hands@0.4.1675469240/hand_landmark_full.tflite"}
_POSE = {"kind": "pose", "photo": "pose.jpg", "network": f"{_NPM}/pose@0.5.1675469404/pose_landmark_full.tflite"}
_CASES: dict[str, Mapping[str, object]] = {
    "face": _FACE,
    "face in YUV": {**_FACE, "yuv": True},
    "hand": _HAND,
    "hand in YUV": {**_HAND, "yuv": True},
    "pose": _POSE,
    "pose with its mask": {**_POSE, "mask": True},
}


def main() -> None:
    head("Task", "Threads", "tasklib", "MediaPipe, or the bare network", "Ratio")
    for name, case in _CASES.items():
        for threads in (1, max(2, min(4, os.cpu_count() or 1))):
            with browser(isolated=threads > 1) as call:
                ours, other = call("landmarks", "measure", threads=threads, **case).values()
            row(name, threads, spread(ours), spread(other), median(ours) / median(other))
