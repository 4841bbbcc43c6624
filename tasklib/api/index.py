"""Searching texts or pictures by meaning, and learning classes from a few of them."""

import os
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from tasklib.api.model import Model, runner_of
from tasklib.core.errors import InputError, ModelError, listed
from tasklib.core.tensors import Array
from tasklib.formats.index_file import IndexFile, read_index, write_index
from tasklib.host.interface import OnProgress
from tasklib.options import PREDICT_OPTIONS, check_options
from tasklib.processing.learning import Learner
from tasklib.processing.scores import CHOICE_DEFAULTS, choose
from tasklib.results import ClassificationResult, EmbeddingResult, Match, SearchResult

_MOST_NUMBERS = 2**27
"""512 MB of vectors. A browser's Python has room for that while it grows or is saved."""
_SAME_EMBEDDER = 0.98
"""The least cosine of two probes. One model in int8 on two kinds of processor stays above it."""

Texts = str | Iterable[str] | None


class _Item(NamedTuple):
    position: int
    label: str | None
    name: str | None


class Index:
    """Embeddings of texts or images, which can be searched and which teach a classifier.

    Args:
        embedder: A TextEmbedding or ImageEmbedding model. It stays the caller's to close.
        saved: What `save` returned, on either host.

    Raises:
        InputError: `embedder` is not one, or `saved` is damaged.
        ModelError: `saved` was made with another embedder.
    """

    def __init__(self, embedder: Model[EmbeddingResult], saved: bytes | bytearray | memoryview | None = None) -> None:
        fingerprint = runner_of(embedder).pipeline.fingerprint() if isinstance(embedder, Model) else None
        if fingerprint is None:
            raise InputError("An index needs a loaded TextEmbedding or ImageEmbedding model.")
        self._embedder, self._fingerprint = embedder, fingerprint
        self._name = runner_of(embedder).engine.name
        self._items: list[_Item] = []
        self._vectors = np.empty((0, len(fingerprint.probe)), np.float32)
        """A row for each item, and then spare ones."""
        self._added = 0
        self._learner: Learner | None = None
        if saved is not None:
            self._restore(saved)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"<tasklib.Index of {len(self)} items on {self._name}>"

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels that its items have, in the order of their first use."""
        return tuple(dict.fromkeys(item.label for item in self._items if item.label is not None))

    async def add(
        self,
        items: Iterable[Any],
        *,
        label: str | Sequence[str | None] | None = None,
        name: str | Sequence[str | None] | None = None,
        on_progress: OnProgress | None = None,
    ) -> list[int]:
        """Embed texts or images, keep their vectors, and return their positions. If one fails, none is added.

        Args:
            items: A list. The embedder's own results may stand in it.
            label: The class of all the items, or a list with that of each.
            name: Likewise, any text by which their matches should be known, such as a URL.
            on_progress: It is told how many are done.

        Raises:
            InputError: An item is not usable, or the index would pass its limit.
        """
        if isinstance(items, (str, bytes, os.PathLike)) or not isinstance(items, Iterable):
            raise InputError("`add` takes a list. Put a single item in one.")
        items = list(items)
        labels, names = _for_each("label", label, len(items)), _for_each("name", name, len(items))
        self._check_room(len(items))
        vectors = await self._embed(items, on_progress)

        self._make_room(len(items))
        positions = range(self._added, self._added + len(items))
        for place, vector in enumerate(vectors, start=len(self)):
            self._vectors[place] = vector
        self._items += map(_Item, positions, labels, names)
        self._added += len(items)
        self._learner = None
        return list(positions)

    def remove(self, positions: int | Iterable[int] = (), *, label: Texts = None, name: Texts = None) -> int:
        """Remove some items, and return how many went. The others keep their positions.

        Args:
            positions: Those of the items.
            label: Also remove the items with this label, or with any in a list.
            name: Likewise for names. Beside `label`, an item must have both.

        Raises:
            InputError: No item is at one of the positions. Nothing is then removed.
        """
        given = list(positions) if isinstance(positions, Iterable) else [positions]
        if not all(isinstance(position, Integral) for position in given):
            raise InputError("`remove` takes positions, which are whole numbers, or a `label` or a `name`.")
        unwanted = set(given)
        if unknown := unwanted - {item.position for item in self._items}:
            raise InputError(f"The index has no item at position {min(unknown)}.")
        if label is not None or name is not None:
            unwanted |= {self._items[place].position for place in self._places_with(label=label, name=name)}
        kept = [place for place, item in enumerate(self._items) if item.position not in unwanted]
        self._vectors = self._vectors[kept]
        self._items = [self._items[place] for place in kept]
        self._learner = None
        return len(unwanted)

    async def search(
        self, query: Any, *, label: Texts = None, max_results: int = 10, score_threshold: float | None = None
    ) -> SearchResult:
        """Return the items nearest to a text or an image, best first. Their scores are cosines.

        With a `label`, or a list of them, only the items that have one are searched.
        """
        limits = _limits("search", max_results, score_threshold)
        vector = await self._vector(query, "query")
        places = self._places_with(label=label)
        scores = self._vectors[: len(self)] @ vector
        scores = scores if label is None else scores[places]
        count = limits.get("max_results") or len(scores)
        best = np.argpartition(scores, -count)[-count:] if count < len(scores) else np.arange(len(scores))
        matches = []
        for chosen in best[np.lexsort((best, -scores[best]))].tolist():
            item, score = self._items[places[chosen]], min(float(scores[chosen]), 1.0)
            if score_threshold is None or score >= score_threshold:
                matches.append(Match(item.position, item.label, score, item.name))
        return SearchResult(matches)

    async def classify(
        self, item: Any, *, max_results: int | None = None, score_threshold: float | None = None
    ) -> ClassificationResult:
        """Score a text or an image for each label, best first. The scores add up to one.

        Raises:
            InputError: The item is not usable, or the index has fewer than two labels.
        """
        limits = _limits("classify", max_results, score_threshold)
        vector = await self._vector(item, "document")  # It is compared with examples of its own kind.
        if self._learner is None:
            if len(self.labels) < 2:
                has = f"only {self.labels[0]!r}" if self.labels else "none"
                raise InputError(f"`classify` needs examples of two labels or more, and the index has {has}.")
            labelled = {place: item.label for place, item in enumerate(self._items) if item.label is not None}
            self._learner = Learner(self._vectors[list(labelled)], list(labelled.values()))
        options: dict[str, Any] = CHOICE_DEFAULTS | limits
        return choose(self._learner.scores(vector), self._learner.labels, **options)

    def save(self) -> bytes:
        """Return the index as bytes, which `Index(embedder, saved)` opens. They do not hold the items themselves."""
        return write_index(
            IndexFile(
                embedder=self._name,
                input_kind=self._fingerprint.input_kind,
                prefixes=list(self._fingerprint.prefixes),
                probe=self._fingerprint.probe.tolist(),
                added=self._added,
                positions=[item.position for item in self._items],
                labels=[item.label for item in self._items],
                names=[item.name for item in self._items],
                vectors=self._vectors[: len(self)],
            )
        )

    def _places_with(self, **fields: Texts) -> Sequence[int]:
        """Find the items that have one of the texts in each field that is given."""
        places: Sequence[int] = range(len(self))
        for field, given in fields.items():
            if given is not None:
                texts = _texts(field, given)
                places = [place for place in places if getattr(self._items[place], field) in texts]
        return places

    def _restore(self, saved: object) -> None:
        if not isinstance(saved, (bytes, bytearray, memoryview)):
            raise InputError(f"`saved` must be the bytes that `save` returned, not {type(saved).__name__}.")
        file, own = read_index(bytes(saved)), self._fingerprint
        is_alike = file.input_kind == own.input_kind and len(file.probe) == len(own.probe)
        if not is_alike or own.probe @ np.array(file.probe) < _SAME_EMBEDDER:
            raise ModelError(
                f"This index was made with {file.embedder}, and {self._name} gives other "
                "embeddings. Load that model with the same options, or add the items to a new index."
            )
        if tuple(file.prefixes) != own.prefixes:
            raise ModelError(
                f"This index was made with the prefixes {listed(map(repr, file.prefixes))}. "
                "Pass them as `query_prefix` and `document_prefix`."
            )
        self._items = list(map(_Item, file.positions, file.labels, file.names))
        self._vectors, self._added = file.vectors.astype(np.float32), file.added

    def _role(self, role: str) -> dict[str, Any]:
        return {"role": role} if self._fingerprint.input_kind == "text" else {}

    async def _vector(self, item: object, role: str) -> Array:
        if not isinstance(item, EmbeddingResult):
            item = await self._embedder.predict(item, **self._role(role))
        return self._checked(item)

    async def _embed(self, items: list[Any], on_progress: OnProgress | None) -> list[Array]:
        if not all(isinstance(item, EmbeddingResult) for item in items):
            items = await self._embedder.predict_batch(items, on_progress=on_progress, **self._role("document"))
        return [self._checked(result) for result in items]

    def _checked(self, result: EmbeddingResult) -> Array:
        vector = np.asarray(result.embedding, np.float32)
        if vector.shape != self._fingerprint.probe.shape or not abs(vector @ vector - 1) < 0.01:
            raise InputError("An embedding is not one that this index's embedder gave.")
        return vector

    def _check_room(self, count: int) -> int:
        limit = _MOST_NUMBERS // len(self._fingerprint.probe)
        if len(self) + count > limit:
            raise InputError(f"An index on this embedder holds at most {limit:,} items.")
        return limit

    def _make_room(self, count: int) -> None:
        limit = self._check_room(count)
        if len(self) + count > len(self._vectors):  # Doubling keeps many small additions linear.
            rows = min(limit, max(len(self) + count, 2 * len(self._vectors)))
            larger = np.empty((rows, self._vectors.shape[1]), np.float32)
            larger[: len(self)] = self._vectors[: len(self)]
            self._vectors = larger


def _limits(call: str, max_results: object, score_threshold: object) -> dict[str, Any]:
    given = {"max_results": max_results, "score_threshold": score_threshold}
    return check_options(given, given, call, PREDICT_OPTIONS)


def _texts(option: str, given: object) -> set[str]:
    texts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"`{option}` must be a text, or a list of texts.")
    return set(map(str, texts))


def _for_each(option: str, given: object, count: int) -> list[str | None]:
    if given is None or isinstance(given, str):
        return [given] * count
    texts = list(given) if isinstance(given, Iterable) else [given]
    if len(texts) != count or not all(text is None or isinstance(text, str) for text in texts):
        raise InputError(f"`{option}` must be a text, or a list with a text for each of the {count} items.")
    return [text if text is None else str(text) for text in texts]
