"""What the two ways of classifying by any labels have in common."""

from typing import NamedTuple

from tasklib.core.tensors import Array

UNREADABLE_LABEL = "One of the `labels` is empty, or has no word that the model knows. Name each class in words."

Meaning = tuple[str, ...]
"""What a label stands for: its own name, a description, or several examples."""


class Fit(NamedTuple):
    """How well each label fits one text."""

    shared: Array
    """Where exactly one holds."""
    alone: Array
    """Where each is judged by itself."""
