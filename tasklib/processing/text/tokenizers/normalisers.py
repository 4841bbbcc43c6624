"""The first stage of a tokenizer.json, which respells a text."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial

from tasklib.processing.text.offsets import Form, normalized
from tasklib.processing.text.tokenizers.charsmap import Charsmap
from tasklib.processing.text.tokenizers.stage import Settings, lacking
from tasklib.processing.text.tokenizers.traced import Span, Traced

Normaliser = Callable[[Traced], Traced]

_KNOWN_PATTERNS = (" {2,}",)
"""Python's engine backtracks and nothing can interrupt it, so a file's own pattern runs only if it is one of these."""


def normaliser_for(step: Settings) -> Normaliser:
    match step["type"]:
        case "Precompiled":
            return Charsmap(step["precompiled_charsmap"])
        case "Replace":
            return partial(_replace, _pattern(step["pattern"]), str(step["content"]))
        case "Strip":
            return partial(Traced.stripped, left=step["strip_left"], right=step["strip_right"])
        case "Lowercase":
            return lowercase
        case "StripAccents":
            return _strip_accents
        case "NFC" | "NFD" | "NFKC" | "NFKD":
            return partial(_in_form, step["type"])
    raise lacking(f"the normaliser {step['type']}")


def lowercase(traced: Traced) -> Traced:
    return Traced.joined((character.lower(), origin) for character, origin in traced.characters())


def _strip_accents(traced: Traced) -> Traced:
    return Traced.joined(pair for pair in traced.characters() if unicodedata.category(pair[0])[0] != "M")


def _pattern(pattern: Settings) -> re.Pattern[str]:
    if pattern.get("String"):
        return re.compile(re.escape(pattern["String"]))
    if pattern["Regex"] not in _KNOWN_PATTERNS:
        raise lacking(f"the pattern {pattern['Regex'][:80]!r}")
    return re.compile(pattern["Regex"])


def _replace(pattern: re.Pattern[str], content: str, traced: Traced) -> Traced:
    pieces: list[tuple[str, Span]] = []
    place = 0
    for match in pattern.finditer(traced.text):
        pieces += traced.part(place, match.start()).characters()
        place = match.end()
        pieces.append((content, traced.origins[place - 1]))
    return Traced.joined([*pieces, *traced.part(place, len(traced.text)).characters()])


def _in_form(form: Form, traced: Traced) -> Traced:
    if traced.text.isascii():
        return traced
    decomposed: Form = "NFKD" if "K" in form else "NFD"
    growths: list[int] = []
    for character in traced.text:
        growths += [0] + [1] * (len(unicodedata.normalize(decomposed, character)) - 1)

    changes = []
    place = 0
    for character in normalized(form, traced.text):
        parts = len(unicodedata.normalize("NFD", character))
        changes.append((character, sum(growths[place : place + parts]) - (parts - 1)))
        place += parts
    return traced.respelled(changes)
