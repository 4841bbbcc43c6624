"""Matching the labels that were given with the classes that a model has."""

from collections.abc import Sequence

from tasklib.core.errors import ModelError
from tasklib.formats.labels import UNNAMED, is_heading
from tasklib.results.classes import is_background

UNUSED = "???"
"""The name of a class that has none, as TensorFlow's own label files have it."""
SWAPPED = "the `labels` are its own class names in another order, which would swap them. Leave them out."
_FEW_CLASSES = 10


def fit_labels(labels: Sequence[str], count: int | None, *, also: Sequence[int] = ()) -> tuple[str, ...]:
    """Return a name for each of a model's classes, or raise `ModelError`.

    `count` is None where the model does not say how many it has. `also` holds other numbers of labels that will do.
    """
    if count is None:
        _check_first_label(labels[0])
        return _with_every_name(labels)
    readings = [labels]
    if is_background(labels[0]) or is_heading(labels[0]):
        readings.append(labels[1:])
    readings.append([name for name in labels if name != UNNAMED])
    for reading in readings:
        if len(reading) in (count, *also):
            return _with_every_name(reading)
    raise mismatch(count, labels)


def would_swap(own: Sequence[str], given: Sequence[str]) -> bool:
    """Labels rename classes by their place, so a model's own name in another place would swap its answers."""
    own, given = ([name.strip().lower() for name in names] for names in (own, given))
    if own == given or len(own) != len(given):
        return False
    # In long lists, such as two spellings of ImageNet's, one word can rightly name two classes.
    is_moved = len(own) <= _FEW_CLASSES and any(new != old and new in own for old, new in zip(own, given, strict=True))
    return is_moved or sorted(own) == sorted(given)


def mismatch(count: int, labels: Sequence[str]) -> ModelError:
    advice = "Pass `labels` that match."
    if labels and labels[0] and 0 < len(labels) - count <= 2:
        advice = f"Pass `labels` that match. The first is {labels[0][:60]!r}: if that is a title, remove it."
    return ModelError(f"it scores {count} classes, but has {len(labels)} labels. {advice}")


def _check_first_label(name: str) -> None:
    """With no count to check them against, one line too many at the top would shift every name unseen."""
    if name == UNNAMED:
        raise ModelError(
            "its `labels` start at 1 or with a blank line, and the model does not say whether its classes start at 0 "
            'or at 1. If at 0, start the labels there. If at 1, name class 0 "background".'
        )
    if is_heading(name) and name.lower() != "label":  # Detectors of parcels and bottles have such a class.
        raise ModelError(f"its `labels` start with {name!r}, which looks like a heading. Remove it.")


def _with_every_name(labels: Sequence[str]) -> tuple[str, ...]:
    return tuple(name or UNUSED for name in labels)
