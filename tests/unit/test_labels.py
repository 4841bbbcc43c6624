import pytest

from tasklib import ModelError
from tasklib.formats.labels import parse_labels
from tasklib.formats.vocabulary import read_vocab


@pytest.mark.parametrize(
    "text",
    [
        "cat\nhot dog\ncafé",
        "\ufeffcat\r\nhot dog\r\ncafé\r\n\r\n",
        "cat \rhot dog\t\rcafé\r",
        "0 cat\n1 hot dog\n2 café\n",
        "0:cat\n1: hot dog\n2:café",
        "2\tcafé\n0\tcat\n1\thot dog",
        "1. cat\n2. hot dog\n3. café",
        '["cat", "hot dog", "café"]',
        '\ufeff{"1": "hot dog", "0": "cat", "2": "caf\\u00e9"}',
        '{"café": 2, "cat": 0, "hot dog": 1}',
        '{"id2label": {"0": "cat", "1": "hot dog", "2": "café"}, "layers": 6}',
    ],
)
def test_labels_as_people_save_them(text):
    assert parse_labels(text.encode()) == ("cat", "hot dog", "café")


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("0 cat\n2 dog", ("cat", "???", "dog")),
        ("cat\n\ndog", ("cat", "???", "dog")),
        ("0\n1\n2", ("0", "1", "2")),
        ("1 star\n2 stars\n3 stars", ("1 star", "2 stars", "3 stars")),
        ("5 euro note\n2 euro coin", ("5 euro note", "2 euro coin")),
        ("[none]\ncat", ("[none]", "cat")),
    ],
)
def test_labels_keep_their_places_and_their_own_numbers(text, labels):
    assert parse_labels(text.encode()) == labels


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("café".encode("utf-16"), "UTF-8"),
        ("café".encode("cp1252"), "UTF-8"),
        (b'["cat", ', "not valid JSON"),
        (b'{"cat": "dog"}', "list of class names"),
        (b"\n\n", "list of class names"),
        (b"0 cat\n99999999999 dog", "limit"),
    ],
)
def test_unusable_labels_name_the_cause(data, cause):
    with pytest.raises(ModelError, match=cause):
        parse_labels(data)


@pytest.mark.parametrize(
    "text", ["<PAD>\n7\n's\n", "\ufeff<PAD> 0\r\n's 2\r\n7 1\r\n\r\n", '{"<PAD>": 0, "7": 1, "\'s": 2}']
)
def test_vocabularies(text):
    assert read_vocab(text.encode()).vocab == {"<PAD>": 0, "7": 1, "'s": 2}
