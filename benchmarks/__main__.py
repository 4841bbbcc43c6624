"""Runs the benchmarks, and prints their tables as Markdown."""

import argparse
import os
import sys
from importlib import import_module

from tools.harness.loopback import DATA

_USUAL = ["pictures", "stages", "texts", "start", "native", "landmarks", "meaning", "speech"]
_LONG = ["checkpoints", "xquad", "passages", "tokenizer", "few_shot", "soak", "recordings", "word_errors"]
_LONG += ["quality", "tiles", "jobs"]

parser = argparse.ArgumentParser(prog="./build.sh bench", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {_USUAL + _LONG}; default: the first {len(_USUAL)}")
names = parser.parse_args().names or _USUAL
if unknown := set(names).difference(_USUAL, _LONG):
    parser.error(f"there is no benchmark {min(unknown)}")
if not DATA.is_dir():
    sys.exit("The benchmarks need the models and photos in ../shared/data.")
print(f"{os.cpu_count()} cores. Times are in milliseconds: median (quartiles).")
for name in names:
    print(f"\n### {name}\n", flush=True)
    import_module(f"benchmarks.{name}").main()
