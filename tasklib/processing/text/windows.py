"""Cutting a long text so that every token is read with context on both sides."""

from collections.abc import Iterator

_OVERLAP = 128
"""In tokens, as BERT was trained on SQuAD."""


def overlapping_windows(count: int, room: int) -> Iterator[tuple[slice, slice]]:
    """Yield overlapping windows. Each owns the tokens that have more context in it than in any other."""
    overlap = min(_OVERLAP, room // 2)
    for start in range(0, max(1, count - overlap), room - overlap):
        end = min(start + room, count)
        first_owned = 0 if start == 0 else start + overlap // 2
        end_of_owned = end if end == count else end - overlap + overlap // 2
        yield slice(start, end), slice(first_owned, end_of_owned)
