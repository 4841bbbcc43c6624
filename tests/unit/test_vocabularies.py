"""A vocabulary as people save it, and texts with endless marks."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tasklib import ModelError
from tasklib.formats.vocabulary import read_vocab
from tasklib.processing.text.offsets import normalized
from tasklib.processing.text.reader import tokenizer_of
from tests.support.seeded import seeded

TOKENS = ["<PAD>", "the", ",", "7", "1,000", "it's", '"', "good", "bad"]
QUOTED = ["<PAD>", "the", '","', "7", '"1,000"', "it's", '""""', "good", "bad"]


def numbered(template, tokens=TOKENS):
    return [template.format(token=token, id=index) for index, token in enumerate(tokens)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r\r\n", "\n\n"])
@pytest.mark.parametrize(
    "lines",
    [
        TOKENS,
        ["", *TOKENS],
        ["token", *TOKENS],
        numbered("{token} {id}"),
        numbered("{token},{id}"),
        numbered("{token}, {id}"),
        [*numbered('{token},"{id}",', QUOTED), ","],
        ["", "token,id", *numbered("{token},{id}", QUOTED)],
        ["My words", "token;id", *numbered("{token};{id}")],
        ["token\tid", *numbered("{token}\t{id}")],
        [",token", *numbered("{id},{token}", QUOTED)],
    ],
)
def test_every_layout_gives_the_same_ids(lines, line_end):
    assert read_vocab(line_end.join(lines).encode()).text.vocab == {token: index for index, token in enumerate(TOKENS)}


def test_keras_has_a_blank_first_token():
    assert read_vocab(b"\n[UNK]\nthe\n").text.vocab == {"": 0, "[UNK]": 1, "the": 2}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["", "the", "a"], "starts with a blank line"),
        (["a 0", "b 1", "c", "d 3"], "not in the line 'c'"),
        (numbered("{token}|{id}"), "no text can match"),
    ],
)
def test_what_is_unclear_is_refused(lines, message):
    with pytest.raises(ModelError, match=message):
        tokenizer_of(read_vocab("\n".join(lines).encode()))


@settings(seeded, max_examples=50)
@given(
    st.lists(
        st.sampled_from(["e", "e\u0301", "a\u0301\u0323", "\u1100\u1161\u11a8", "\uff76\uff9e"]), min_size=1, max_size=9
    )
)
def test_pieces_are_normalised_as_the_whole(clusters):
    text = "".join(clusters) * 300
    for form in ("NFC", "NFKC", "NFD"):
        assert normalized(form, text) == unicodedata.normalize(form, text)


def test_python_is_never_given_a_long_run_of_marks_to_sort(monkeypatch):
    lengths, normalize = [], unicodedata.normalize
    monkeypatch.setattr(unicodedata, "normalize", lambda form, text: lengths.append(len(text)) or normalize(form, text))
    assert len(normalized("NFD", "a" + "\u0301\u0323" * 30_000)) == 60_001
    assert max(lengths) < 300
