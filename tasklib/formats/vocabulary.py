"""Reads vocabulary files, and tells which tokenizer each implies."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from tasklib.core.errors import ModelError
from tasklib.core.recipe import Recipe, TextRecipe, WordPieceRules
from tasklib.formats.model_file import parsing
from tasklib.formats.text_files import decode, lines_of, parse_json

WORD_START = "▁"
_ID = "(?P<id>[0-9]{1,9})"
_SPACED = re.compile(rf"(?P<token>.*[^ \t])[ \t]+{_ID}")
_LAYOUTS = (re.compile(rf'(?P<token>.+)[,;] ?"?{_ID}"?[,;]?'), _SPACED, re.compile(rf"{_ID}[,;\t](?P<token>.+)"))
"""The ways in which a line gives a token with its id."""
_MOST_TITLE_LINES = 3
_HEADINGS = ("token", "tokens", "word", "words", "vocab", "vocabulary")
_SPECIAL_TOKEN = re.compile(r"\[\w+]|</?\w+>")


def read_vocab(data: bytes) -> Recipe:
    """Read JSON, or a token on each line. A token's id stands beside it, or else is the number of its line."""
    text = decode(data, "vocab")
    if re.match(r'\s*(\{\s*"|\[\s*["\[])', text):
        with parsing("the `vocab`"):
            return vocab_from(parse_json(text, "vocab"))
    lines = [line.rstrip(" \t") for line in lines_of(text.rstrip(" \t\r\n"))]
    if not any(lines):
        raise ModelError("the file of `vocab` is empty.")
    vocab = _with_ids([line for line in lines if line.strip(" \t,;")])
    return Recipe(text=TextRecipe(vocab=vocab or {token: index for index, token in enumerate(_in_order(lines))}))


def _with_ids(lines: Sequence[str]) -> dict[str, int] | None:
    """Return None if the lines have no ids. A title and headings may stand above them."""
    for layout in _LAYOUTS:
        matches = [layout.fullmatch(line) for line in lines]
        pairs = [match for match in matches if match]
        titles = len(lines) - len(pairs)
        if len(pairs) <= titles:
            continue
        if titles > _MOST_TITLE_LINES or not all(matches[titles:]):
            odd = next(line for line, match in zip(lines[::-1], matches[::-1], strict=True) if not match)
            raise ModelError(f"the file of `vocab` gives ids, but not in the line {odd[:60]!r}. Mend that line.")
        return {pair["token"] if layout is _SPACED else _unquoted(pair["token"]): int(pair["id"]) for pair in pairs}
    return None


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'".+"', cell) else cell


def _in_order(lines: Sequence[str]) -> Sequence[str]:
    """Return the tokens of a file in which each line's number is an id. One line too many would shift them all."""
    first = next(index for index, line in enumerate(lines) if line)
    if lines[:2] == ["", "[UNK]"] and any(lines[2:3]):  # Keras calls its padding "".
        return lines
    if first and not _SPECIAL_TOKEN.fullmatch(lines[first]):
        raise ModelError(
            "the file of `vocab` starts with a blank line. Remove it, or if it is id 0, write <PAD> there."
        )
    lines = lines[first:]
    if not any(lines[1::2]):  # It is double-spaced.
        lines = lines[::2]
    has_heading = lines[0].lower() in _HEADINGS and any(map(_SPECIAL_TOKEN.fullmatch, lines[1:2]))
    return lines[1:] if has_heading else lines


def vocab_from(value: Any) -> Recipe:
    """Read a parsed tokenizer.json, a map from token to id, a list of tokens, or a list of scored pieces."""
    if isinstance(value, Mapping) and isinstance(value.get("model"), Mapping):
        return _tokenizer_json(value)
    if isinstance(value, Mapping):
        if not all(isinstance(index, int) for index in value.values()):
            raise ModelError("the `vocab` must map each token to its id.")
        return Recipe(text=TextRecipe(vocab=dict(value)))
    if all(isinstance(token, str) for token in value):
        return Recipe(text=TextRecipe(vocab={token: index for index, token in enumerate(_as_word_pieces(value))}))
    # A unigram model lists its pieces with their log probabilities.
    vocab = {piece: index for index, (piece, _) in enumerate(value)}
    return Recipe(text=TextRecipe(vocab=vocab, piece_scores=tuple(float(score or 0) for _, score in value)))


def _as_word_pieces(tokens: Sequence[str]) -> Sequence[str]:
    """Respell tokens as BERT does. It marks pieces that continue a word, and TFJS's MobileBERT those that start one."""
    if not any(token.startswith(WORD_START) for token in tokens):
        return tokens
    pieces = []
    for token in tokens:
        if token.startswith(WORD_START):
            pieces.append(token.removeprefix(WORD_START))
        elif re.fullmatch(r"\[\w+]", token):  # A special token, such as [CLS].
            pieces.append(token)
        else:
            pieces.append(f"##{token}")
    return pieces


def _tokenizer_json(file: Mapping[str, Any]) -> Recipe:
    model = file["model"]
    normalizer = file.get("normalizer") or {}
    splitter = file.get("pre_tokenizer") or {}
    kind = model.get("type") or _implied_kind(model)
    if kind in ("BPE", "Unigram"):
        return _staged(file, kind)
    if kind != "WordPiece":
        return Recipe(text=TextRecipe(foreign_tokenizer=str(kind)))
    normalizer_kind, splitter_kind = normalizer.get("type"), splitter.get("type")
    if normalizer_kind != "BertNormalizer" or splitter_kind != "BertPreTokenizer":
        return Recipe(text=TextRecipe(foreign_tokenizer=f"WordPiece after {normalizer_kind} and {splitter_kind}"))
    added = {str(token["content"]): token["id"] for token in file.get("added_tokens", [])}
    start, separator = _start_and_separator(file.get("post_processor") or {})
    rules = WordPieceRules(
        lowercase=normalizer["lowercase"],
        strip_accents=normalizer["strip_accents"],
        split_ideographs=normalizer["handle_chinese_chars"],
        continuation=str(model["continuing_subword_prefix"]),
        longest_word=int(model["max_input_chars_per_word"]),
        start=str(start),
        separator=str(separator),
        unknown=str(model["unk_token"]),
        padding="<pad>" if "<pad>" in added else "[PAD]",
        whole_tokens=tuple(added),
    )
    return vocab_from({**model["vocab"], **added}) | Recipe(text=TextRecipe(wordpiece=rules))


def _staged(file: Mapping[str, Any], kind: str) -> Recipe:
    settings = dict(file["model"])
    vocab = settings.pop("vocab")
    stages = Recipe(text=TextRecipe(stages={**file, "model": settings}))
    if isinstance(vocab, Mapping) != (kind == "BPE"):
        raise ValueError(f"this is not the vocabulary of {kind}")
    return vocab_from(vocab) | stages


def _implied_kind(model: Mapping[str, Any]) -> str:
    """Tell the kind of tokenizer from its keys, for an old tokenizer.json that does not name it."""
    if "merges" in model:
        return "BPE"
    if "unk_id" in model:
        return "Unigram"
    return "WordPiece"


def _start_and_separator(processor: Mapping[str, Any]) -> tuple[str, str]:
    """Return the tokens that go before and after a text."""
    if "cls" in processor:
        return processor["cls"][0], processor["sep"][0]
    special = [step["SpecialToken"]["id"] for step in processor.get("single", []) if "SpecialToken" in step]
    return (special[0], special[-1]) if special else ("[CLS]", "[SEP]")
