"""Decodes the text files that go with a model. In each function, `option` is the load option that named the file."""

import json
import re
from typing import Any

from tasklib.core.errors import ModelError
from tasklib.core.web_pages import is_web_page


def decode(data: bytes, option: str) -> str:
    if is_web_page(data):
        raise ModelError(f"the file of `{option}` is a web page. Get the file itself.")
    if data.startswith(b"version https://git-lfs"):
        raise ModelError(f"the file of `{option}` is a Git LFS pointer. Get the file itself.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ModelError(f"the file of `{option}` is not UTF-8 text. Save it as UTF-8.") from error


def lines_of(text: str) -> list[str]:
    # `splitlines` also breaks at separators that vocabularies hold as tokens.
    return re.split(r"\r{0,2}\n|\r", text)  # On Windows, Python's csv module is apt to write CR CR LF.


def parse_json(text: str, option: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ModelError(f"the file of `{option}` is not valid JSON: {error}.") from error
