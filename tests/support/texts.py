"""Seeded texts for tokenizers: words, scripts, emoji, controls and spaces, in any order."""

import random
import unicodedata

_WORDS = "The quick brown Fox's unaffable antidisestablishmentarianism 1,024.50 U.S.A. don't [SEP] [MASK] [sep] ##ing"
_SCRIPTS = "naïve nai\u0308ve ÉCOLE İstanbul Straße ΟΔΟΣ Привет 한국어 東京タワー が ﬁ ǅ"
_SYMBOLS = ["😀", "👩\u200d👩\u200d👧", *"\u0301\x00\ufffd\u200b\ufeff\x0b\x1c\x85—", "$^`", "…"]
_SPACES = [" "] * 25 + ["\n\n", "\t", "\r\n", "\xa0", "\u3000", "\u2028"]
PARTS = [*_WORDS.split(), *_SCRIPTS.split(), "x" * 101, *_SYMBOLS, *_SPACES]
# The library's tables are of an older Unicode than Python's, so single characters are those that both have had unchanged.
OLD = unicodedata.ucd_3_2_0
CHARACTERS = [c for c in map(chr, range(0x3400)) if OLD.category(c) == unicodedata.category(c) != "Cn"]


def seeded_texts(count, more=()):
    choose, parts = random.Random(4), [*PARTS, *more]
    for _ in range(count):
        yield "".join(choose.choice(choose.choice([parts, parts, CHARACTERS])) for _ in range(choose.randrange(14)))


DESKS = {
    "billing": "I was charged the wrong amount, or I want a refund",
    "delivery": ["My parcel is late.", "Where is my order?"],
    "account": "I cannot log in or reset my password",
}
