"""The peer of native.py, in its own environment. For each line that it reads, it prints the times of five calls."""

import sys
from time import perf_counter

import numpy as np
from PIL import Image
from tflite_support.task import core, vision

job, path, photo, expected = sys.argv[1:]
kind = {"classify": "ImageClassifier", "detect": "ObjectDetector", "segment": "ImageSegmenter"}[job]
options = getattr(vision, f"{kind}Options")(core.BaseOptions(path, num_threads=1))
if job != "segment":
    getattr(options, "detection_options" if job == "detect" else "classification_options").max_results = 3
predict, pixels = getattr(getattr(vision, kind).create_from_options(options), job), np.array(Image.open(photo))

for _ in sys.stdin:
    for _call in range(5):
        start = perf_counter()
        result = predict(vision.TensorImage.create_from_array(pixels))
        print(1000 * (perf_counter() - start), end=" ")
    print(flush=True)
sys.exit(expected not in str(result))
