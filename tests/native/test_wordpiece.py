"""Our WordPiece beside the `tokenizers` library, on seeded texts."""

import pytest
from tokenizers import BertWordPieceTokenizer, Tokenizer

from tasklib.formats.vocabulary import read_vocab
from tasklib.processing.text.reader import tokenizer_of
from tests.support.texts import seeded_texts
from tools.harness.exports import CHECKPOINTS, hub_files, minilm

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("form", ["tokenizer.json", "vocab.txt"])
@pytest.mark.parametrize("cased", [True, False])
def test_ids_and_offsets_equal_the_librarys(cased, form):
    folder = hub_files(CHECKPOINTS["squad"], form) if cased else minilm()
    if form == "vocab.txt" and not cased:
        folder = hub_files(CHECKPOINTS["sst2"], form)
    path = str(folder / form)
    theirs = Tokenizer.from_file(path) if form.endswith("json") else BertWordPieceTokenizer(path, lowercase=not cased)
    theirs.no_truncation()
    theirs.no_padding()
    ours = tokenizer_of(read_vocab((folder / form).read_bytes()))
    for text in seeded_texts(4000):
        expected = theirs.encode(text, add_special_tokens=False)
        assert ours.encode(text) == [(i, *span) for i, span in zip(expected.ids, expected.offsets, strict=True)], text
