"""XQuAD's English questions, and SQuAD's measure of an answer."""

import json
import re
import string
from collections import Counter
from collections.abc import Sequence

from tools.harness.loopback import DATA


def questions(every: int) -> tuple[list[tuple[str, str]], list[str]]:
    """Return every `every`-th pair of question and passage, and the answers that XQuAD's annotators gave."""
    articles = json.loads((DATA / "eval/xquad/xquad.en.json").read_bytes())["data"]
    pairs = []
    answers = []
    for article in articles:
        for paragraph in article["paragraphs"]:
            for item in paragraph["qas"]:
                pairs.append((item["question"], paragraph["context"]))
                answers.append(item["answers"][0]["text"])
    return pairs[::every], answers[::every]


def passage(word_count: int) -> str:
    """Return one long text, made of the first passages."""
    passages = dict.fromkeys(text for _, text in questions(every=1)[0])
    return " ".join(" ".join(passages).split()[:word_count])


def f1(found: Sequence[str], wanted: Sequence[str]) -> float:
    """Return the mean F1 of the words in the answers, in percent."""
    total = 0.0
    for found_words, wanted_words in zip(map(_words, found), map(_words, wanted), strict=True):
        shared_count = (found_words & wanted_words).total()
        word_count = found_words.total() + wanted_words.total()
        if word_count:
            total += 2 * shared_count / word_count
    return 100 * total / len(wanted)


def _words(text: str) -> Counter[str]:
    """Count a text's words as SQuAD does: in lower case, and without punctuation or articles."""
    plain = "".join(character for character in text.lower() if character not in string.punctuation)
    return Counter(re.sub(r"\b(a|an|the)\b", " ", plain).split())
