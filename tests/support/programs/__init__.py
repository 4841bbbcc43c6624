"""Small programs that tests run elsewhere, or copy into an app."""

from pathlib import Path

PROGRAMS = Path(__file__).parent
