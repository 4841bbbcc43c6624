"""Knowing a web page that a host sends in place of a file: a sign-in form, or a single-page app's index."""

import re

from tasklib.core.content import Content

# A vocabulary may start with <s> or <PAD>, so not every tag counts.
_START = re.compile(
    rb"(\xef\xbb\xbf)?\s*<(!--|\?xml|!doctype|(html|head|body|meta|title|script|form|div|h1)[\s>])", re.IGNORECASE
)


def is_web_page(data: Content) -> bool:
    return _START.match(bytes(data[:1024])) is not None
