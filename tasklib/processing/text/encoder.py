"""From texts of any length to their embeddings."""

from collections.abc import Callable, Sequence

from tasklib.core.recipe import Recipe
from tasklib.core.tensors import Array
from tasklib.processing.embedding import Pooler, of_length_one
from tasklib.processing.network import Network
from tasklib.processing.text.reader import TextReader, Window, mean_of


class TextEncoder:
    def __init__(self, network: Network, recipe: Recipe, pooler: Pooler) -> None:
        self._pooler = pooler
        self._reader = TextReader(network, recipe, wanted=[pooler.output])

    async def vectors(
        self, texts: Sequence[object], prefix: str = "", on_step: Callable[[int, int], object] | None = None
    ) -> list[Array | None]:
        """A long text gets the mean of its windows, and one with no word in it gets None."""
        read = await self._reader.read(texts, self._pooled, prefix, on_step)
        return [of_length_one(mean_of(windows)) if windows else None for windows in read]

    async def probe(self, text: str) -> Array:
        """Embed a made-up text, which the model need not understand."""
        [windows] = await self._reader.read([text], self._pooled, is_probe=True)
        return of_length_one(mean_of(windows))

    def _pooled(self, window: Window, outputs: list[Array]) -> Array:
        return self._pooler.pooled(outputs[0], len(window.ids))
