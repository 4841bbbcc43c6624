"""An answer's indices point into the caller's own text, whatever characters stand around it."""

import asyncio

from hypothesis import given
from hypothesis import strategies as st

import tasklib
from tasklib.processing.text.tokenizers.regex import RegexTokenizer
from tests.support.seeded import seeded
from tests.support.stand_ins import VOCAB

AWKWARD = st.sampled_from(
    [*"İẞΣé😀京 \n\t.", "e\u0301", "\u1112\u1161\u11ab", "\u200b", "\x00", "ﬁ", "the ", "\U0001d4b3"]
)
FILLER = st.lists(AWKWARD | st.characters(exclude_characters="oOsS"), max_size=80).map("".join)


@seeded
@given(before=FILLER, inside=st.lists(AWKWARD, max_size=4).map("".join), after=FILLER)
def test_an_answer_is_found_at_its_own_place(tiny, before, inside, after):
    answer = f"Open {inside} shut"

    async def ask():
        model = await tasklib.load("question-and-answer", tiny / "answerer.tflite", vocab=VOCAB)
        return await model.predict("a?", f"{before} {answer} {after}")

    best = asyncio.run(ask()).answers[0]
    assert best.text == answer
    assert best.start_index == len(before) + 1
    assert best.end_index == len(before) + 1 + len(answer)


@seeded
@given(FILLER, FILLER)
def test_lower_casing_moves_no_token(before, after):
    tokens = RegexTokenizer({"<UNKNOWN>": 0, "worst": 1}, None).encode(f"{before} WORST {after}")
    assert [token for token in tokens if token[0]] == [(1, len(before) + 1, len(before) + 6)]
