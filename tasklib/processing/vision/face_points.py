"""What MediaPipe's face models mean by their points and outputs. Left and right are the person's own."""

from collections.abc import Iterable
from itertools import pairwise, permutations

import numpy as np

RIGHT_EYE_OUTER, LEFT_EYE_OUTER = 33, 263

NAMES = {
    1: "nose_tip",
    10: "forehead",
    13: "upper_lip",
    14: "lower_lip",
    RIGHT_EYE_OUTER: "right_eye_outer",
    61: "mouth_right",
    133: "right_eye_inner",
    145: "right_eye_lower",
    152: "chin",
    159: "right_eye_upper",
    168: "nose_bridge",
    234: "right_cheek",
    LEFT_EYE_OUTER: "left_eye_outer",
    291: "mouth_left",
    362: "left_eye_inner",
    374: "left_eye_lower",
    386: "left_eye_upper",
    454: "left_cheek",
    468: "right_iris",
    473: "left_iris",
}
"""Any other point is named by its index."""

IRIS_EDGES = ((469, 470), (470, 471), (471, 472), (469, 472), (474, 475), (475, 476), (476, 477), (474, 477))

_BLENDSHAPE_INPUTS = """
    0 1 4 5 6 7 8 10 13 14 17 21 33 37 39 40 46 52 53 54 55 58 61 63 65 66 67 70 78 80 81 82 84 87 88 91 93 95 103 105
    107 109 127 132 133 136 144 145 146 148 149 150 152 153 154 155 157 158 159 160 161 162 163 168 172 173 176 178
    181 185 191 195 197 234 246 249 251 263 267 269 270 276 282 283 284 285 288 291 293 295 296 297 300 308 310 311
    312 314 317 318 321 323 324 332 334 336 338 356 361 362 365 373 374 375 377 378 379 380 381 382 384 385 386 387
    388 389 390 397 398 400 402 405 409 415 454 466 468 469 470 471 472 473 474 475 476 477
"""
BLENDSHAPE_INPUTS = np.array(list(map(int, _BLENDSHAPE_INPUTS.split())))
"""The points that the blendshape network is given."""

_BLENDSHAPES = """
    _neutral browDownLeft browDownRight browInnerUp browOuterUpLeft browOuterUpRight cheekPuff cheekSquintLeft
    cheekSquintRight eyeBlinkLeft eyeBlinkRight eyeLookDownLeft eyeLookDownRight eyeLookInLeft eyeLookInRight
    eyeLookOutLeft eyeLookOutRight eyeLookUpLeft eyeLookUpRight eyeSquintLeft eyeSquintRight eyeWideLeft eyeWideRight
    jawForward jawLeft jawOpen jawRight mouthClose mouthDimpleLeft mouthDimpleRight mouthFrownLeft mouthFrownRight
    mouthFunnel mouthLeft mouthLowerDownLeft mouthLowerDownRight mouthPressLeft mouthPressRight mouthPucker mouthRight
    mouthRollLower mouthRollUpper mouthShrugLower mouthShrugUpper mouthSmileLeft mouthSmileRight mouthStretchLeft
    mouthStretchRight mouthUpperUpLeft mouthUpperUpRight noseSneerLeft noseSneerRight
"""
BLENDSHAPES = tuple(_BLENDSHAPES.split())

_OPENINGS = (
    (33, 7, 163, 144, 145, 153, 154, 155, 133, 173, 157, 158, 159, 160, 161, 246),
    (263, 249, 390, 373, 374, 380, 381, 382, 362, 398, 384, 385, 386, 387, 388, 466),
    (78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308, 415, 310, 311, 312, 13, 82, 81, 80, 191),
)
"""The points around the eyes and the mouth, in order."""


def without_openings(edges: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """The model's own mesh is closed, so it has lines across the eyes and the mouth."""
    across = set()
    for ring in _OPENINGS:
        rim = {frozenset(pair) for pair in pairwise((*ring, ring[0]))}
        across |= {pair for pair in permutations(ring, 2) if frozenset(pair) not in rim}
    return [edge for edge in edges if edge not in across]
