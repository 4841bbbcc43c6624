"""COCO's classes and keypoints, and the ids that its annotations give them."""

import re
from collections.abc import Sequence

_BY_ID = """
person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light, fire hydrant, -street sign,
stop sign, parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, -hat, backpack,
umbrella, -shoe, -eye glasses, handbag, tie, suitcase, frisbee, skis, snowboard, sports ball, kite, baseball bat,
baseball glove, skateboard, surfboard, tennis racket, bottle, -plate, wine glass, cup, fork, knife, spoon, bowl, banana,
apple, sandwich, orange, broccoli, carrot, hot dog, pizza, donut, cake, chair, couch, potted plant, bed, -mirror,
dining table, -window, -desk, toilet, -door, tv, laptop, mouse, remote, keyboard, cell phone, microwave, oven, toaster,
sink, refrigerator, -blender, book, clock, vase, scissors, teddy bear, hair drier, toothbrush, -hair brush
"""
"""From id 1 on. Those with a dash have an id but were never annotated, and YOLO's 80 classes leave them out."""
_OTHER_SPELLINGS = {"motorbike": "motorcycle", "aeroplane": "airplane", "sofa": "couch", "tvmonitor": "tv"}

POINT_NAMES = (
    "nose",
    *(
        f"{side}_{part}"
        for part in ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
        for side in ("left", "right")
    ),
)


def _key(name: str) -> str:
    letters = re.sub("[^a-z]", "", name.lower()).replace("dryer", "drier")
    return _OTHER_SPELLINGS.get(letters, letters)


_COCO_IDS = {_key(name): number for number, name in enumerate(_BY_ID.split(","), 1) if "-" not in name}
_YOLO_IDS = {key: index for index, key in enumerate(_COCO_IDS)}
_PLACEHOLDERS = {"", "na", "background", "none", *(_key(name) for name in _BY_ID.split(",") if "-" in name)}


def has_coco_names(labels: Sequence[str]) -> bool:
    """Whether they are all of COCO's classes and no others, or just "person", as in its keypoints."""
    names = set(map(_key, labels)) - _PLACEHOLDERS
    return names == _COCO_IDS.keys() or list(map(_key, labels)) == ["person"]


def coco_id(name: str) -> int | None:
    return _COCO_IDS.get(_key(name))


def yolo_id(name: str) -> int | None:
    return _YOLO_IDS.get(_key(name))
