"""Building and serving dist/, and the harness that the tests and benchmarks share."""
