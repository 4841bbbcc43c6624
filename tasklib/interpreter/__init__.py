"""All that touches Pyodide's internals: the snapshot, the packs and the linking. See docs/pyodide.md."""
