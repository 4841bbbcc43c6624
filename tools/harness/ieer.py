"""The news stories of NIST's 1999 IE-ER evaluation, with the names that its annotators marked."""

import re
import subprocess
from collections.abc import Iterable

from tools.harness.downloads import BUILD

Span = tuple[str, int, int]
"""A kind as in CoNLL-2003, a start and an end."""

_PREFIX = BUILD / "nltk-data"
_MARKUP = re.compile(r'<b_enamex type="(\w{3})[^>]*>(.*?)<e_enamex>|<[^>]*>', re.DOTALL)


def paragraphs() -> list[tuple[str, set[Span]]]:
    """Their lines are wrapped at about 65 characters. The first call installs NLTK's data, which is 500 MB."""
    if not _PREFIX.exists():
        subprocess.run(["micromamba", "create", "-qy", "-p", _PREFIX, "-c", "conda-forge", "nltk_data"], check=True)
    files = sorted(_PREFIX.glob("lib/nltk_data/corpora/ieer/*_*"))
    stories = re.findall(r"(?s)<TEXT>(.*?)</TEXT>", "".join(path.read_text() for path in files))
    return [_unmarked(marked.strip()) for story in stories for marked in story.split("\n\t") if marked.strip()]


def f1(found: Iterable[set[Span]], wanted: Iterable[set[Span]]) -> float:
    """In percent. A name counts only with its kind and both of its ends right."""
    pairs = list(zip(found, wanted, strict=True))
    return 200 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def _unmarked(marked: str) -> tuple[str, set[Span]]:
    text, spans, done = "", set(), 0
    for match in _MARKUP.finditer(marked):
        text, done = text + marked[done : match.start()], match.end()
        if match[1]:
            spans.add((match[1], len(text), len(text := text + re.sub("<[^>]*>", "", match[2]))))
    return text + marked[done:], spans
