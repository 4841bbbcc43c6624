"""Scripts that maintainers run, and the harness for the tests and benchmarks."""

import os

# onnxruntime reads this as it is imported. The programs that tests and benchmarks start inherit it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
