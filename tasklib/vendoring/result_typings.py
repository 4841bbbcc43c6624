"""The TypeScript type of each result, from its dataclass."""

import ast
import inspect
from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import numpy as np

from tasklib.results.marks import Clamped, Rows, TypeScript, described_fields, listed_fields

_SIMPLE: dict[object, str] = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null"}


def interfaces(result_types: Iterable[type]) -> Iterator[str]:
    """Yield an interface for each type, and for each dataclass inside one."""
    waiting = list(dict.fromkeys(result_types))
    for record_type in waiting:  # The list grows as their fields are read.
        notes = _field_docstrings(record_type)
        if summary := ast.get_docstring(_definition(record_type)):
            yield comment(summary)
        yield f"export interface {record_type.__name__} {{"
        for field, described in zip(listed_fields(record_type), described_fields(record_type), strict=True):
            if field.name in notes:
                yield f"  {comment(notes[field.name])}"
            if described.is_occasional:
                yield f"  {described.key}?: {_typescript(field.type, waiting).removesuffix(' | null')};"
            else:
                yield f"  {described.key}: {_typescript(field.type, waiting)};"
        yield "}\n"


def comment(text: str) -> str:
    return f"/** {text} */"


def _typescript(python: Any, records: list[type]) -> str:
    """`records` gains the dataclasses that the type names."""
    origin, arguments = get_origin(python), get_args(python)
    if origin is Annotated:
        inner, mark = arguments
        if isinstance(mark, TypeScript):
            return mark.type
        if isinstance(mark, Rows):
            return f"Array<[{', '.join(['number'] * mark.length)}]>"
        return "Uint8ClampedArray<ArrayBuffer>" if isinstance(mark, Clamped) else _typescript(inner, records)
    if origin in (Union, UnionType):
        return " | ".join(_typescript(member, records) for member in arguments)
    if origin in (list, tuple):
        return f"Array<{_typescript(arguments[0], records)}>"
    if origin is dict:
        return f"Record<string, {_typescript(arguments[1], records)}>"
    if isinstance(python, type) and is_dataclass(python):
        if python not in records:
            records.append(python)
        return python.__name__
    return _SIMPLE.get(python) or " | ".join(_typed_arrays(python))


def _typed_arrays(python: Any) -> Iterator[str]:
    """Yield the class for each scalar type inside an `NDArray`."""
    if isinstance(python, type) and issubclass(python, np.number):
        yield f"{np.dtype(python).name.capitalize()}Array"
    for argument in get_args(python):
        yield from _typed_arrays(argument)


def _definition(record_type: type) -> ast.ClassDef:
    [definition] = ast.parse(inspect.getsource(record_type)).body
    assert isinstance(definition, ast.ClassDef)
    return definition


def _field_docstrings(record_type: type) -> dict[str, str]:
    """Python keeps a field's docstring only in the source."""
    notes = {}
    for statement, following in pairwise(_definition(record_type).body):
        match statement, following:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                notes[name] = text
    return notes
