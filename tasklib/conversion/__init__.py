"""`tasklib convert`: a checkpoint as a compact folder, in TFLite or, through PyTorch, in ONNX."""

import os

# Libraries read these as they are imported. Without the last, the hub's client asks a service to rewrite a checkpoint.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
