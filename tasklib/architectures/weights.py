"""A checkpoint's weights. A graph says what it wants of each, and gets that once they stream past."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from tasklib.core.content import Content
from tasklib.core.errors import ModelError
from tasklib.core.tensors import Array, Shape
from tasklib.formats.safetensors import FLOATS, Header, OnRows
from tasklib.formats.tflite_writing import Vector

_OLD_NAMES = {r"LayerNorm\.gamma$": "LayerNorm.weight", r"LayerNorm\.beta$": "LayerNorm.bias"}
_FOR_TRAINING = re.compile(
    r"(pooler|cls|lm_head|vocab_\w+)\..*|.*\.(position_ids|token_type_ids|mask_token|num_batches_tracked)"
)


@dataclass
class _Order:
    """How some vectors of the model are made from some weights."""

    names: Sequence[str]
    make: Callable[..., Sequence[Array]]
    vectors: Sequence[Vector]
    by_rows: bool
    """Whether `make` can take its one weight a few rows at a time, so that a large one is never whole in memory."""
    arrived: dict[str, list[Array]] = field(default_factory=dict)


class Weights:
    """Their names are without the family's prefix. `keep` takes finished bytes out of Python's memory."""

    def __init__(self, header: Header, prefix: str, keep: Callable[[bytes], Content]) -> None:
        self._header, self._keep = header, keep
        self._stored_names = {name.removeprefix(prefix): name for name in header}
        self._orders: dict[str, list[_Order]] = {}
        self._rows_read: dict[str, int] = {}
        self.rename(_OLD_NAMES)

    def __contains__(self, name: str) -> bool:
        return name in self._stored_names

    def rename(self, replacements: Mapping[str, str]) -> None:
        for pattern, replacement in replacements.items():
            self._stored_names = {re.sub(pattern, replacement, it): old for it, old in self._stored_names.items()}

    def shape(self, name: str) -> Shape:
        if name not in self:
            raise ModelError(f"it lacks the weights {name}. Save the whole model, with its head, and not an adapter.")
        dtype, shape = self._header[self._stored_names[name]]
        if dtype not in FLOATS or not shape or 0 in shape:
            raise ModelError(f"its weights {name} are {dtype} {list(shape)}. Save the model in float.")
        return shape

    def order(
        self, names: Sequence[str], make: Callable[..., Sequence[Array]], vectors: Sequence[Vector], *, by_rows: bool
    ) -> None:
        order = _Order([self._stored_names[name] for name in names], make, vectors, by_rows)
        for name in order.names:
            self._orders.setdefault(name, []).append(order)

    def check_all_used(self) -> None:
        """A weight that is left over belongs to a layer that the graph lacks."""
        for name, stored in self._stored_names.items():
            if stored not in self._orders and not _FOR_TRAINING.fullmatch(name):
                raise ModelError(f"its config.json has no place for the weights {stored}. Save the model again.")

    def listeners(self, header: Header) -> dict[str, OnRows]:
        """Begin on one file, or begin on it again after its download has broken off."""
        if any(self._header.get(name) != entry for name, entry in header.items()):
            raise ModelError("it changed while it was read. Load it again.")
        for name in header:
            self._rows_read[name] = 0
        return dict.fromkeys(header.keys() & self._orders.keys(), self._take)

    def _take(self, name: str, rows: Array) -> None:
        if not np.isfinite([rows.min(), rows.max()]).all():
            raise ModelError(f"its weights {name} are not all numbers. Its training diverged, or the file is damaged.")
        is_first = self._rows_read[name] == 0
        self._rows_read[name] += len(rows)
        for order in self._orders[name]:
            if order.by_rows:
                self._deliver(order, [rows], afresh=is_first)
                continue
            order.arrived[name] = [rows] if is_first else [*order.arrived[name], rows]
            if all(it in order.arrived and self._is_whole(it) for it in order.names):
                self._deliver(order, [np.concatenate(order.arrived.pop(it)) for it in order.names], afresh=True)

    def _is_whole(self, name: str) -> bool:
        return self._rows_read[name] == self._header[name].shape[0]

    def _deliver(self, order: _Order, arrays: Sequence[Array], *, afresh: bool) -> None:
        with np.errstate(all="ignore"):
            made = order.make(*arrays)
        for vector, values in zip(order.vectors, made, strict=True):
            vector.pieces[0 if afresh else len(vector.pieces) :] = [self._keep(values.tobytes())]
