"""What is measured, and how it is printed."""

from collections.abc import Sequence
from statistics import quantiles

MODELS = {
    "MobileNet": ("classify", "mobilenet_v1_0.25_224_1_metadata_1", "burger", "cheeseburger"),
    "SSD": ("detect", "coco_ssd_mobilenet_v1_1.0_quant_2018_06_29", "cats_and_dogs", "cat"),
    "DeepLab": ("segment", "deeplabv3", "segmentation_input_rotation0", "person"),
}
"""The job, the model's file, the photo, and the right answer."""


def head(*titles: str) -> None:
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def spread(times: Sequence[float]) -> str:
    low, middle, high = quantiles(times, n=4)
    digits = 0 if middle >= 100 else 1 if middle >= 2 else 2
    return f"{middle:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"
