"""The options of `load` and `predict`: one vocabulary for every task, checked in one place."""

import reprlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from tasklib.core.errors import InputError, listed, suggestion
from tasklib.options.kinds import Kind, one_of
from tasklib.options.table import DrawOptions as DrawOptions
from tasklib.options.table import EntryOptions as EntryOptions
from tasklib.options.table import PredictOptions as PredictOptions
from tasklib.options.table import SessionOptions as SessionOptions


@dataclass(frozen=True)
class Option:
    kind: Kind
    meaning: str


def _rows(table: type) -> dict[str, Option]:
    options = {}
    for name, annotation in table.__annotations__.items():
        optional_type, *kinds, meaning = get_args(annotation)
        if not kinds:
            literal, _ = get_args(optional_type)
            kinds = [one_of(*get_args(literal))]
        options[name] = Option(kinds[0], meaning)
    return options


LOAD_OPTIONS = _rows(EntryOptions)
PREDICT_OPTIONS = _rows(PredictOptions)
DRAW_OPTIONS = _rows(DrawOptions)


def check_options(
    given: Mapping[str, Any], known: Collection[str], call: str, table: Mapping[str, Option]
) -> dict[str, Any]:
    """Return the options in their inner form, without those that are None, or raise `InputError`.

    `known` names those of the table that this call takes.
    """
    checked = {}
    for name, value in given.items():
        if name not in known:
            choices = f" It takes {listed(f'`{option}`' for option in known)}." if known else " It takes none."
            raise InputError(f"`{name}` is not an option of {call}.{suggestion(name, known) or choices}")
        if value is None:
            continue
        kind = table[name].kind
        try:
            checked[name] = kind.convert(value)
        except (TypeError, ValueError):
            shown = "" if name == "headers" else f", not {reprlib.repr(value)}"  # Headers may hold secrets.
            raise InputError(f"`{name}` must be {kind.expected}{shown}.") from None
    return checked
