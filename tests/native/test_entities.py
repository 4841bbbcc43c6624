"""Names in texts as people really write them. The names are model-labelled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tasklib.sync
from tasklib.core.recipe import WordPieceRules
from tasklib.processing.text.tidying import tidied
from tasklib.processing.text.tokenizers.wordpiece import WordPiece
from tasklib.processing.text.truecasing import Truecaser
from tools.harness.exports import checkpoint

ORDER = "hi this is john smith, my wife maria garcia ordered it"
WRAPPED = "The parcel was handed over at the front door of the house to Maria\r\nGarcia, who signed for it."


@pytest.fixture(scope="module")
def model():
    with tasklib.sync.load("entity-recognition", checkpoint("ner"), num_threads=1) as model:
        yield model


def found_in(model, text):
    entities = model.predict(text).entities
    assert [text[it.start_index : it.end_index] for it in entities] == [it.text for it in entities]
    return [(it.text, it.class_name) for it in entities]


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("text", "people"),
    [
        (ORDER, ["john smith", "maria garcia"]),
        (ORDER.upper(), ["JOHN SMITH", "MARIA GARCIA"]),
        (ORDER.capitalize(), ["john smith", "maria garcia"]),
        ("My name is JOHN SMITH and I live in Berlin.", ["JOHN SMITH"]),
        ("On Monday I spoke to anna kowalczyk about the refund.", ["anna kowalczyk"]),
        ("pls send it to priya raghavan instead, it's her order", ["priya raghavan"]),
        ("Jean-Luc Moreau called.", ["Jean-Luc Moreau"]),
        ("jean-luc moreau called", ["jean-luc moreau"]),
        ("We thank O’Brien, d'Artagnan and Anne Smith‑Jones.", ["O’Brien", "d'Artagnan", "Anne Smith‑Jones"]),
        ("ask sean o'brien, tom's manager", ["sean o'brien", "tom"]),
        ("Tom Baker\nLucy Chen", ["Tom Baker", "Lucy Chen"]),
        ("Tom Baker \r\n\r\nLucy Chen\r\n", ["Tom Baker", "Lucy Chen"]),
        ("Tom Baker\tLucy Chen\t42", ["Tom Baker", "Lucy Chen"]),
        ("hi, priya raghavan here\nThanks for writing to Acme", ["priya raghavan"]),
        (WRAPPED, ["Maria\r\nGarcia"]),
        ("Thanks Sarah😊 and 👍🏽Tom Baker❤️", ["Sarah", "Tom Baker"]),
        ("Call 👩‍💻Lucy Chen→now", ["Lucy Chen"]),
    ],
)
def test_people(model, text, people):
    assert [name for name, kind in found_in(model, text) if kind == "PER"] == people


@pytest.mark.heavy
def test_two_places_with_a_hyphen_stay_two(model):
    assert found_in(model, "We took the Paris-London flight.") == [("Paris", "LOC"), ("London", "LOC")]


@pytest.mark.heavy
@pytest.mark.parametrize(
    "text", ["the mussels were tasty and the fries were crispy", "WHERE IS MY PARCEL?", "😊", "\n"]
)
def test_no_name_is_invented(model, text):
    assert found_in(model, text) == []


@settings(derandomize=True)
@given(st.text() | st.text("aAsSßİŉǅ' \n\t.😊"))
def test_every_character_keeps_its_place(text):
    vocab = {token: index for index, token in enumerate(["[CLS]", "[SEP]", "[UNK]", "Ssa", "A", "##a"])}
    assert len(Truecaser(WordPiece(vocab, WordPieceRules())).restored(tidied(text))) == len(text)
