"""Making a text look like the edited prose that taggers learn from. Every character keeps its place."""

import re
import unicodedata

_APOSTROPHE = re.compile(r"(?<=\w)[\u2019\u02bc\u00b4`](?=\w)")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_SYMBOLS = ("So", "Sk", "Sm", "Co", "Cn")
_EMOJI_MARKS = "\u200b\u20e3\ufe0e\ufe0f"
_LINE = re.compile(r"([^\r\n\t]*)([\r\n\t]\s*|$)")
_SHORTEST_WRAPPED_LINE = 45


def tidied(text: str) -> str:
    text = _APOSTROPHE.sub("'", text.translate({0x2010: "-", 0x2011: "-"}))
    text = _NOT_ASCII.sub(lambda run: "".join(" " if _is_emoji_or_symbol(it) else it for it in run[0]), text)
    return _LINE.sub(_punctuated, text)


def _is_emoji_or_symbol(character: str) -> bool:
    """To WordPiece, a word with an emoji at its side is all unknown."""
    return unicodedata.category(character) in _SYMBOLS or character in _EMOJI_MARKS


def _punctuated(match: re.Match[str]) -> str:
    """A tokenizer drops line breaks and tabs. A semicolon keeps a list's items apart, and wrapped prose gets none."""
    line, gap = match.groups()
    if len(line) >= _SHORTEST_WRAPPED_LINE and gap.count("\n") == 1:
        return line + " " * len(gap)
    return line + ";" + gap[1:] if gap and line.rstrip()[-1:].isalnum() else match[0]
