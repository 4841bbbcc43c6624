"""Prints a model's first output for a seeded input, on the CPU and on another backend."""

import json
import sys

import numpy as np

import tasklib

model, backend = sys.argv[1:]
outputs = {}
for name in ("cpu", backend):
    with tasklib.sync.open_session(model, backend=name) as session:
        [spec] = session.signature.inputs
        pixels = np.random.default_rng(0).uniform(0, 255, spec.shape).astype(np.float32)
        outputs[session.backend] = next(iter(session.run({spec.name: pixels}).values())).ravel()[:5000].tolist()
print(json.dumps(outputs))
