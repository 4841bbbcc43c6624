"""The stage of a tokenizer.json that turns tokens back into text."""

from collections.abc import Sequence

from tasklib.processing.text.tokenizers.splitters import BYTE_SPELLINGS
from tasklib.processing.text.tokenizers.stage import Settings, lacking

_BYTES = {spelling: byte for byte, spelling in BYTE_SPELLINGS.items()}


def decoded(tokens: Sequence[str], decoder: Settings | None) -> str:
    if decoder is None:
        return " ".join(tokens)
    if decoder["type"] == "ByteLevel":  # A character's bytes can lie in several tokens.
        return b"".join(map(_as_bytes, tokens)).decode(errors="replace")
    if decoder["type"] != "Metaspace":
        raise lacking(f"the decoder {decoder['type']}")
    mark = decoder["replacement"]
    adds_first_mark = decoder.get("prepend_scheme") != "never" and decoder.get("add_prefix_space", True)
    first = "".join(tokens[:1]).replace(mark, "" if adds_first_mark else " ")
    return first + "".join(tokens[1:]).replace(mark, " ")


def _as_bytes(token: str) -> bytes:
    """An added token is written as plain text."""
    if all(character in _BYTES for character in token):
        return bytes(_BYTES[character] for character in token)
    return token.encode()
