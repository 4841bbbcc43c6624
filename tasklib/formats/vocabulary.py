"""Reads vocabulary files, and tells which tokenizer each implies."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from tasklib.errors import ModelError
from tasklib.formats.model_file import parsing
from tasklib.formats.text_files import decode, lines_of, parse_json
from tasklib.recipe import Recipe, TextRecipe, WordPieceRules

WORD_START = "▁"
_TOKEN_AND_ID = r"(?P<token>.*[^ \t])[ \t]+(?P<id>[0-9]{1,9})[ \t]*"


def read_vocab(data: bytes) -> Recipe:
    """Read JSON, or a token on each line. A token's id follows it, or else is the number of its line."""
    text = decode(data, "vocab")
    if re.match(r'\s*(\{\s*"|\[\s*["\[])', text):
        with parsing("the `vocab`"):
            return vocab_from(parse_json(text, "vocab"))
    lines = lines_of(text.rstrip(" \t\r\n"))
    pairs = [re.fullmatch(_TOKEN_AND_ID, line) for line in lines if line.strip(" \t")]
    if not pairs:
        raise ModelError("the file of `vocab` is empty.")
    if all(pairs):
        return Recipe(text=TextRecipe(vocab={pair["token"]: int(pair["id"]) for pair in pairs if pair}))
    return Recipe(text=TextRecipe(vocab={line.rstrip(" \t"): index for index, line in enumerate(lines)}))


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
