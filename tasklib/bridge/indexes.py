"""The methods of an `Index`, as the page calls them. It embeds first, so its items come as vectors."""

from typing import Any

import numpy as np

from tasklib.api.index import Index
from tasklib.core.errors import InputError, suggestion
from tasklib.results import EmbeddingResult

_OPTIONS = {
    "add": ("label", "name"),
    "remove": ("label", "name"),
    "search": ("label", "max_results", "score_threshold"),
    "classify": ("max_results", "score_threshold"),
}


async def use(index: Index, method: str, argument: Any, options: dict[str, Any]) -> object:
    known = _OPTIONS.get(method, ())
    if unknown := [name for name in options if name not in known]:
        raise InputError(f"`{unknown[0]}` is not an option of {method}.{suggestion(unknown[0], known)}")
    match method:
        case "add":
            return await index.add(list(map(_embedding, argument)), **options)
        case "remove":
            return index.remove(argument, **options)
        case "search":
            return await index.search(_embedding(argument), **options)
        case "classify":
            return await index.classify(_embedding(argument), **options)
        case "save":
            return np.frombuffer(index.save(), np.uint8)
    return {"count": len(index), "labels": index.labels}


def _embedding(numbers: memoryview) -> EmbeddingResult:
    return EmbeddingResult(np.asarray(numbers))
