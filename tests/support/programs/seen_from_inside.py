"""What the script tag's Python says of itself. Pyodide returns the last expression."""

import json
import sys

from tasklib.formats.labels import parse_labels

code = parse_labels.__code__
json.dumps({"place": f"{code.co_filename}:{code.co_firstlineno}", "hash_randomization": sys.flags.hash_randomization})
