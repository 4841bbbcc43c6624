"""Runs the tasklib command, and prints which telemetry was turned off when each library was first imported."""

import json
import os
import sys

from tasklib.cli import main

SWITCHES = {"onnxruntime": "ORT_DISABLE_TELEMETRY", "huggingface_hub": "HF_HUB_DISABLE_TELEMETRY"}
seen = {}


class Watcher:
    def find_spec(self, name, *_):
        if name in SWITCHES:
            seen.setdefault(name, os.environ.get(SWITCHES[name]))


sys.meta_path.insert(0, Watcher())
main(sys.argv[1:])
print(json.dumps(seen))
