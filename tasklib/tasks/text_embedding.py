"""Text embedding: a vector that lies near those of texts with a similar meaning."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tasklib.core.errors import InputError
from tasklib.host.interface import OnProgress, Progress
from tasklib.processing.embedding import Fingerprint, Pooler
from tasklib.processing.network import wrong_task_error
from tasklib.processing.text.encoder import TextEncoder
from tasklib.processing.text.reader import takes_whole_texts
from tasklib.processing.text.tokens import TEXTS_AT_ONCE, takes_sparse_tokens, takes_tokens
from tasklib.results import EmbeddingResult
from tasklib.tasks.pipeline import Part, Pipeline

_PROBE = "The ferry to the island leaves at nine, unless there is fog."
"""Saved indexes hold its embedding, so it must not change."""


class TextEmbedder(Pipeline[EmbeddingResult]):
    INPUTS = {"text": "text"}
    LOAD_OPTIONS = ("vocab", "lowercase", "pooling", "prefix", "query_prefix", "document_prefix")
    DEFAULTS = {"role": None, "on_progress": None}
    BATCH_SIZE = TEXTS_AT_ONCE

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        signature = self.main.signature
        if not (takes_tokens(signature) or takes_sparse_tokens(signature) or takes_whole_texts(signature)):
            raise wrong_task_error(signature, "a text or its tokens as its input")
        self._encoder = TextEncoder(self.main, self.recipe, Pooler.of(signature, self.recipe))
        given = self.recipe.embedding
        by_role = {None: given.prefix, "query": given.query_prefix, "document": given.document_prefix}
        self._prefixes = {role: (given.prefix or "") if own is None else own for role, own in by_role.items()}

    async def prepare(self) -> None:
        probe = await self._encoder.probe(_PROBE)
        self._fingerprint = Fingerprint("text", (self._prefixes["query"], self._prefixes["document"]), probe)

    def fingerprint(self) -> Fingerprint:
        return self._fingerprint

    async def predict(self, text: str, *, role: str | None, on_progress: OnProgress | None) -> EmbeddingResult:
        on_step = (lambda done, total: on_progress(Progress("windows", done, total))) if on_progress else None
        [result] = await self._embed([text], self._prefixes[role], on_step)
        return result

    async def predict_batch(self, batch: Sequence[tuple[Any, ...]], **options: Any) -> list[EmbeddingResult]:
        return await self._embed([text for (text,) in batch], self._prefixes[options["role"]])

    async def _embed(
        self, texts: Sequence[object], prefix: str, on_step: Callable[[int, int], object] | None = None
    ) -> list[EmbeddingResult]:
        results = []
        for vector in await self._encoder.vectors(texts, prefix, on_step):
            if vector is None:
                raise InputError("The text is empty, or has no word that the model knows, so it cannot be embedded.")
            results.append(EmbeddingResult(vector))
        return results


PIPELINE = TextEmbedder
