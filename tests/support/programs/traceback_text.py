"""Pyodide returns the last expression."""

import traceback

import numpy as np

try:
    np.ones(2).reshap  # noqa: B018
except AttributeError:
    text = traceback.format_exc()
text  # noqa: B018
