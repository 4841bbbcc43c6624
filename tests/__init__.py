import tools  # noqa: F401 (it turns telemetry off, before any test imports onnxruntime)
