"""A session's tensors, as the page writes them: a shape, and a typed array or a list of strings."""

import math
from typing import Any

import numpy as np

from tasklib.core.errors import InputError
from tasklib.core.tensors import DTYPES, Array, as_text, datatype_of, format_shape

_CARRIERS = {"BOOL": np.uint8, "FP16": np.uint16}
"""JavaScript has no typed array for these, so they travel as the integers of their width."""


def from_page(name: str, data: Any, shape: list[int], datatype: str | None) -> object:
    """Return an array, or for a plain list a nested one, which the session converts to the input's type."""
    is_list = isinstance(data, list)
    array = np.asarray(data, object if is_list else None)
    if array.size != math.prod(shape):
        raise InputError(f"Input {name!r} has {array.size} values, which do not fill the shape {format_shape(shape)}.")
    if is_list:
        return array.reshape(shape).tolist()
    if datatype in _CARRIERS and array.dtype == _CARRIERS[datatype]:
        array = array.view(DTYPES[datatype])
    return array.reshape(shape)


def for_page(array: Array) -> dict[str, object]:
    if array.dtype == object:
        return {"shape": array.shape, "data": as_text(array).ravel().tolist()}
    carrier = _CARRIERS.get(datatype_of(array))
    return {"shape": array.shape, "data": array.view(carrier) if carrier else array}
