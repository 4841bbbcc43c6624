import csv
import io
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tasklib import ModelError
from tasklib.formats.labels import parse_labels
from tasklib.formats.vocabulary import read_vocab
from tasklib.processing.labels import fit_labels
from tests.support.seeded import seeded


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
        "# Our classes\ncat\nhot dog\ncafé",
        "\ncat\nhot dog\ncafé",
        "cat\n\nhot dog\n\ncafé",
        "Labels:\ncat\nhot dog\ncafé",
        "???\ncat\nhot dog\ncafé",
        "What we sell\n\n0 cat\n1 hot dog\n2 café",
        'id,name\n0,cat\n1,"hot dog"\n2,café',
        "Exported;;\nindex;mid;display_name\n0;/m/1;cat\n1;/m/2;hot dog\n2;/m/3;café\n;;",
        "cat,0\nhot dog,1\ncafé,2",
        '```json\n["cat", "hot dog", "café"]\n```',
        "train: ../images\nnc: 3\nnames: ['cat', 'hot dog',\n        café]  # in order\n\ndownload: x",
        "names:\n  0: cat\n  1: hot dog # warm\n  2: café",
        "item {\n id: 1\n name: 'cat' keypoints { id: 0 label: 'paw' }\n}\n"
        'item { name: "/m/2" id: 2 display_name: "hot dog" }\nitem{id:3,name:"café"}',
    ],
)
def test_labels_as_people_save_them(text):
    assert fit_labels(parse_labels(text.encode()), 3) == ("cat", "hot dog", "café")


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("0 cat\n2 dog", ("cat", "???", "dog")),
        ("cat\n\ndog", ("cat", "???", "dog")),
        ("0\n1\n2", ("0", "1", "2")),
        ("1 star\n2 stars\n3 stars", ("1 star", "2 stars", "3 stars")),
        ("5 euro note\n2 euro coin", ("5 euro note", "2 euro coin")),
        ("0 10 rupees\n1 20 rupees\n2 none", ("10 rupees", "20 rupees", "none")),
        ("0 0\n1 1", ("0", "1")),
        ("0.5 mm\n1.5 mm", ("0.5 mm", "1.5 mm")),
        ("1 euro\n2 euro\n10 dollars", ("1 euro", "2 euro", "10 dollars")),
        ("tench, Tinca tinca\n#metoo", ("tench, Tinca tinca", "#metoo")),
        ('id,name\n0,"hot\ndog"\n1,"cat"', ("hot dog", "cat")),
        ("[none]\ncat", ("[none]", "cat")),
    ],
)
def test_labels_keep_their_places_and_their_own_numbers(text, labels):
    assert fit_labels(parse_labels(text.encode()), len(labels)) == labels


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("café".encode("utf-16"), "UTF-8"),
        ("café".encode("cp1252"), "UTF-8"),
        (b'["cat", ', "not valid JSON"),
        (b'{"cat": "dog"}', "list of class names"),
        (b"\n\n", "no class names"),
        (b"id,name\n0,\n1,", "no class names"),
        (b"0 cat\n99999999999 dog", "limit"),
        (b"item { id: 1 name: 'cat' } item { id: 2", "cut off"),
        (b"names: [cat, dog", "plain YAML"),
        (b"id,name\n0,cat\ndog", "lacks an index"),
        (b"id,name\n0,cat\n0,dog", "one index to two names"),
    ],
)
def test_unusable_labels_name_the_cause(data, cause):
    with pytest.raises(ModelError, match=cause):
        parse_labels(data)


@pytest.mark.parametrize(
    "text", ["<PAD>\n7\n's\n", "\ufeff<PAD> 0\r\n's 2\r\n7 1\r\n\r\n", '{"<PAD>": 0, "7": 1, "\'s": 2}']
)
def test_vocabularies(text):
    assert read_vocab(text.encode()).text.vocab == {"<PAD>": 0, "7": 1, "'s": 2}


@pytest.mark.parametrize(
    ("text", "cause"), [("\ncat", "blank line"), ("1 cat\n2 dog", "start at 1"), ("name\ncat", "heading")]
)
def test_what_only_a_count_could_settle_is_asked(text, cause):
    with pytest.raises(ModelError, match=cause):
        fit_labels(parse_labels(text.encode()), None)


def as_table(names, first, delimiter):
    writer = csv.writer(file := io.StringIO(), delimiter=delimiter, lineterminator="\n")
    writer.writerows([("id", "name"), *enumerate(names, first)])
    return file.getvalue()


def as_label_map(names, first):
    return "".join(
        f"item {{\n  id: {at}\n  name: {json.dumps(name, ensure_ascii=False)}\n}}\n"
        for at, name in enumerate(names, first)
    )


WRITERS = [
    lambda names, first: "\n".join(names),
    lambda names, first: "\n".join(f"{at} {name}" for at, name in enumerate(names, first)),
    lambda names, first: json.dumps(dict(enumerate(names, first)), indent=1),
    lambda names, first: as_table(names, first, ","),
    lambda names, first: as_table(names, first, ";"),
    lambda names, first: yaml.safe_dump({"nc": len(names), "names": names, "val": "x"}),
    lambda names, first: yaml.safe_dump({"names": names}, default_flow_style=None, allow_unicode=True, width=999),
    lambda names, first: yaml.safe_dump({"names": dict(enumerate(names, first))}, allow_unicode=True),
    as_label_map,
]
NAMES = st.from_regex(r"[a-dA-Dé猫]{2}([a-d0-9 ,;:'\"#é-]{0,8}[a-d])?", fullmatch=True).map(
    lambda it: " ".join(it.split())
)


@seeded
@given(
    names=st.lists(NAMES, min_size=2, max_size=12, unique=True),
    write=st.sampled_from(WRITERS),
    first=st.sampled_from([0, 1]),
    before=st.sampled_from(["", "\ufeff", "\n", "# a comment\n"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_every_name_comes_back_in_its_place(names, write, first, before, ending):
    text = (before + write(names, first)).replace("\n", ending)
    assert fit_labels(parse_labels(text.encode()), len(names)) == tuple(names)


@seeded
@given(
    st.text(st.sampled_from("01a ,;:-#[]{}'\"\\\n\t"), max_size=30),
    st.sampled_from(["", "names:", "id,name\n", "item {"]),
)
def test_any_text_gives_labels_or_a_model_error(text, start):
    try:
        labels = parse_labels((start + text).encode())
    except ModelError:
        return
    assert labels
    assert all(isinstance(name, str) for name in labels)
