"""Prints the runtimes and picture libraries that importing tasklib has loaded."""

import sys

import tasklib  # noqa: F401

print([name for name in sys.modules if name.startswith(("PIL", "ai_edge", "onnx"))])
