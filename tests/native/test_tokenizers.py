"""Published tokenizer.json files, and changed copies of them, beside the `tokenizers` library."""

import json
from functools import cache

import numpy as np
import pytest
from tokenizers import Tokenizer

import tasklib
from tasklib import ModelError
from tasklib.formats.vocabulary import vocab_from
from tasklib.processing.text.reader import tokenizer_of
from tests.support import stand_ins, tiny_models
from tests.support.texts import seeded_texts
from tools.harness.exports import hub_files

pytestmark = pytest.mark.slow

ROBERTA, XLM_R, T5, GPT2 = (
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "google-t5/t5-small",
    "openai-community/gpt2",
)
MORE = (
    "<s>",
    "</s>",
    "<mask>",
    "<pad>",
    "<|endoftext|>",
    "▁",
    "  ",
    "I'll",
    "``",
    "नमस्ते",
    "مرحبا",
    "สวัสดี",
    "ｶﾞ",
    "½",
    "👍🏽",
)
MARKED = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": False}
SPACED = {"type": "ByteLevel", "add_prefix_space": True, "trim_offsets": True}


@cache
def published(name):
    return json.loads((hub_files(name, "tokenizer.json") / "tokenizer.json").read_bytes())


def normalised(name, *steps):
    """Each step is a kind, or its settings. None stands for the file's own."""
    own = published(name)["normalizer"]
    steps = [{"type": step} if isinstance(step, str) else step or own for step in steps]
    return {"normalizer": {"type": "Sequence", "normalizers": steps}}


def replacing(content, **pattern):
    return {"type": "Replace", "pattern": pattern, "content": content}


CHANGES = {
    "RoBERTa": (ROBERTA, dict),
    "XLM-R": (XLM_R, dict),
    "T5": (T5, dict),
    "GPT-2": (GPT2, dict),
    "a space in front": (ROBERTA, lambda: {"pre_tokenizer": SPACED, "post_processor": SPACED}),
    "NFC": (ROBERTA, lambda: normalised(ROBERTA, "NFC")),
    "NFKC": (ROBERTA, lambda: normalised(ROBERTA, "NFKC")),
    "stripped and squeezed": (
        T5,
        lambda: (
            normalised(
                T5, {"type": "Strip", "strip_left": True, "strip_right": True}, None, replacing(" ", Regex=" {2,}")
            )
            | {"pre_tokenizer": MARKED | {"prepend_scheme": "always", "split": True}}
        ),
    ),
    "without accents or capitals": (
        T5,
        lambda: normalised(T5, replacing('"', String="``"), "NFKD", "StripAccents", "Lowercase", None),
    ),
    "not split": (T5, lambda: {"pre_tokenizer": MARKED, "normalizer": None}),
}


@pytest.mark.parametrize("case", CHANGES)
def test_ids_offsets_and_templates_equal_the_librarys(case):
    name, changes = CHANGES[case]
    file = published(name) | changes()
    ours, theirs = tokenizer_of(vocab_from(file)), Tokenizer.from_str(json.dumps(file))
    for text in seeded_texts(1500, MORE):
        expected = theirs.encode(text, add_special_tokens=False)
        assert ours.encode(text) == [(i, *span) for i, span in zip(expected.ids, expected.offsets, strict=True)], text

    first, second = ([token_id for token_id, _, _ in ours.encode(text)] for text in ("Who?", "Me."))
    pair = theirs.encode("Who?", "Me.")
    assert [*ours.start, *first, *ours.end] == theirs.encode("Who?").ids
    assert [*ours.start, *first, *ours.between, *second, *ours.end] == pair.ids
    assert ours.marks_second_text == any(pair.type_ids)


@pytest.mark.parametrize("name", [ROBERTA, XLM_R, T5, GPT2])
def test_decoding_equals_the_librarys(name):
    ours, theirs = tokenizer_of(vocab_from(published(name))), Tokenizer.from_str(json.dumps(published(name)))
    scrambled = np.random.default_rng(3).integers(0, theirs.get_vocab_size(), (200, 8)).tolist()
    for ids in [*(theirs.encode(text).ids for text in seeded_texts(300, MORE)), *scrambled, []]:
        assert ours.decode(ids) == theirs.decode(ids), ids


def test_one_very_long_word_ends():
    word = "abracadabra" * 5000
    theirs = Tokenizer.from_str(json.dumps(published(GPT2)))
    assert [token[0] for token in tokenizer_of(vocab_from(published(GPT2))).encode(word)] == theirs.encode(word).ids


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"normalizer": {"type": "Nmt"}}, "has the normaliser Nmt, which tasklib lacks"),
        ({"normalizer": replacing("", Regex="(a+)+$")}, "has the pattern '.a"),
        ({"pre_tokenizer": {"type": "Digits"}}, "has the splitter Digits"),
        ({"post_processor": {"type": "Other"}}, "has the template Other"),
        ({"normalizer": {"type": "Precompiled", "precompiled_charsmap": "////"}}, "its tokenizer is damaged"),
        ({"added_tokens": [{"content": "<s>"}]}, "its tokenizer is damaged"),
    ],
)
def test_what_is_unknown_or_damaged_is_refused_by_name(changes, message):
    with pytest.raises(ModelError, match=message):
        tokenizer_of(vocab_from(published(T5) | changes))


@pytest.mark.parametrize("name", [ROBERTA, XLM_R])
@pytest.mark.parametrize(
    ("before", "answer", "after"),
    [("It was (", "Quinterovega", "), they say."), ("😀  said ", "Ελλάδα", "!"), ("完成したのは", "東", "京です")],
)
async def test_an_answer_is_a_whole_word_without_its_space_or_punctuation(name, before, answer, after):
    """The stand-in picks the one token that holds the answer's middle character."""
    passage, theirs = before + answer + after, Tokenizer.from_str(json.dumps(published(name)))
    encoded = theirs.encode(passage, add_special_tokens=False)
    place = encoded.char_to_token(len(before) + len(answer) // 2)
    table = np.zeros(theirs.get_vocab_size())
    table[encoded.ids[place]] = 20
    model = stand_ins.answerer(tiny_models.onnx, "Gather", datatype="INT64", tables=(table, table))
    answerer = await tasklib.load("question-and-answer", model, vocab=published(name))
    best = (await answerer.predict("Who?", passage)).answers[0]
    # Chinese and Japanese have no spaces to round out to, so there the token itself is the answer.
    expected = passage[slice(*encoded.offsets[place])] if answer == "東" else answer
    assert best.text == expected
    assert passage[best.start_index : best.end_index] == expected
