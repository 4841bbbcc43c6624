"""Running a task on many inputs: in groups, with progress, and so that one bad input need not lose the others."""

from collections.abc import Mapping, Sequence
from typing import Any

from tasklib.core.errors import InputError, listed
from tasklib.host.interface import OnProgress, Progress
from tasklib.tasks.pipeline import Pipeline, R_co

Call = tuple[Any, ...]
"""The positional arguments of one `predict`."""


def check_call(pipeline: Pipeline[Any], call: Call) -> None:
    if len(call) != len(pipeline.INPUTS):
        raise InputError(f"predict takes the {listed(pipeline.INPUTS)}, but got {len(call)} arguments.")


def at_place(place: int, error: InputError) -> InputError:
    """Return the same error, saying which of many inputs it is about."""
    return InputError(f"inputs[{place}]: {error}")


async def run_batch(
    pipeline: Pipeline[R_co],
    calls: Sequence[Call],
    options: Mapping[str, Any],
    on_progress: OnProgress | None,
    *,
    returns_errors: bool,
) -> list[R_co | InputError]:
    outcomes: dict[int, R_co | InputError] = {}
    # Texts of similar length need little padding.
    order = sorted(range(len(calls)), key=lambda place: _length(calls[place]) if pipeline.BATCH_SIZE > 1 else 0)
    for start in range(0, len(order), pipeline.BATCH_SIZE):
        places = order[start : start + pipeline.BATCH_SIZE]
        found = await _outcomes(pipeline, [calls[place] for place in places], options)
        for place, outcome in zip(places, found, strict=True):
            if isinstance(outcome, InputError) and not returns_errors:
                raise at_place(place, outcome) from outcome
            outcomes[place] = outcome
        if on_progress:
            on_progress(Progress("inputs", len(outcomes), len(calls)))
    return [outcomes[place] for place in range(len(calls))]


def _length(call: Call) -> int:
    return sum(len(argument) for argument in call if isinstance(argument, str))


async def _outcomes(
    pipeline: Pipeline[R_co], group: Sequence[Call], options: Mapping[str, Any]
) -> list[R_co | InputError]:
    """If a group fails, each of its inputs runs alone, which tells the bad ones from the good."""
    try:
        for call in group:
            check_call(pipeline, call)
        return list(await pipeline.predict_batch(group, **options))
    except InputError as error:
        if len(group) == 1:
            return [error.with_traceback(None)]  # Its frames may hold a whole file.
    return [outcome for call in group for outcome in await _outcomes(pipeline, [call], options)]
