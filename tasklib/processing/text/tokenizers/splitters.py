"""The second stage of a tokenizer.json, which cuts a text into words. No token spans two of them."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from tasklib.processing.text.tokenizers.stage import Settings, lacking
from tasklib.processing.text.tokenizers.traced import Traced, is_whitespace

Splitter = Callable[[Traced], Iterator[Traced]]

# Python's patterns know no Unicode categories, so these run on a text in which `_kind_of` has replaced each character.
_BETWEEN_SPACES = re.compile(r"\S+")
_GPT2_WORD = re.compile(r"'s|'t|'re|'ve|'m|'ll|'d| ?[a-zA-Z]+| ?[0-9]+| ?[^\sa-zA-Z0-9]+|\s+(?!\S)|\s+")

_PRINTABLE_BYTES = (*range(ord("!"), ord("~") + 1), *range(ord("¡"), ord("¬") + 1), *range(ord("®"), ord("ÿ") + 1))
_OTHER_BYTES = [byte for byte in range(256) if byte not in _PRINTABLE_BYTES]
BYTE_SPELLINGS = {byte: chr(byte) for byte in _PRINTABLE_BYTES} | {
    byte: chr(256 + place) for place, byte in enumerate(_OTHER_BYTES)
}
"""The character by which a byte-level vocabulary writes each byte. A space is "Ġ"."""


def splitter_for(step: Settings) -> Splitter:
    match step["type"]:
        case "WhitespaceSplit":
            return partial(_matches, _BETWEEN_SPACES)
        case "ByteLevel":
            return partial(_byte_level, adds_space=step["add_prefix_space"], splits=step.get("use_regex", True))
        case "Metaspace":
            scheme = step.get("prepend_scheme") or ("always" if step["add_prefix_space"] else "never")
            return partial(_metaspace, mark=str(step["replacement"]), scheme=scheme, splits=step.get("split", True))
    raise lacking(f"the splitter {step['type']}")


@lru_cache(maxsize=4096)
def _kind_of(character: str) -> str:
    if is_whitespace(character):
        return " " if character == " " else "\n"
    if character.isascii() and character.isprintable():
        return character
    return {"L": "a", "N": "0"}.get(unicodedata.category(character)[0], ".")


def _matches(pattern: re.Pattern[str], traced: Traced) -> Iterator[Traced]:
    for match in pattern.finditer("".join(map(_kind_of, traced.text))):
        yield traced.part(*match.span())


@lru_cache(maxsize=4096)
def _as_bytes(character: str) -> str:
    return "".join(BYTE_SPELLINGS[byte] for byte in character.encode(errors="replace"))


def _byte_level(traced: Traced, *, adds_space: bool, splits: bool) -> Iterator[Traced]:
    if adds_space and not traced.text.startswith(" "):
        traced = traced.after(" ")
    for word in _matches(_GPT2_WORD, traced) if splits else [traced]:
        yield Traced.joined((_as_bytes(character), origin) for character, origin in word.characters())


def _metaspace(traced: Traced, *, mark: str, scheme: str, splits: bool) -> Iterator[Traced]:
    """Write each space as a mark, which starts a word."""
    traced = Traced(traced.text.replace(" ", mark), traced.origins)
    starts_the_text = traced.origins[0][0] == 0
    if not traced.text.startswith(mark) and (scheme == "always" or (scheme == "first" and starts_the_text)):
        traced = traced.after(mark)
    start = 0
    while splits and (end := traced.text.find(mark, start + 1)) > 0:
        yield traced.part(start, end)
        start = end
    yield traced.part(start, len(traced.text))
