"""Image embedding: a vector that lies near those of pictures that show similar things."""

from collections.abc import Mapping

from tasklib.core.geometry import Sampling, Size
from tasklib.core.tensors import Array
from tasklib.inputs.pictures import opened_picture
from tasklib.processing.embedding import Fingerprint, Pooler, of_length_one
from tasklib.processing.vision.feed import PICTURE_OPTIONS, PictureFeed
from tasklib.results import EmbeddingResult, PictureSize
from tasklib.tasks.pipeline import Part, Pipeline


class ImageEmbedder(Pipeline[EmbeddingResult]):
    INPUTS = {"image": "picture"}
    LOAD_OPTIONS = (*PICTURE_OPTIONS, "pooling")
    DEFAULTS = {}

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        self._pooler = Pooler.of(self.main.signature, self.recipe, also_finished=("pooler_output",))
        self._feed = PictureFeed(self.main, self.recipe)

    async def prepare(self) -> None:
        outputs = await anext(self._feed.probe())  # Saved indexes hold this, so the first probe must not change.
        self._fingerprint = Fingerprint("picture", (), self._vector(outputs[self._pooler.output]))

    def fingerprint(self) -> Fingerprint:
        return self._fingerprint

    def sampling(self, picture: Size) -> Sampling:
        return self._feed.sampling(picture)

    async def predict(self, image: object) -> EmbeddingResult:
        async with opened_picture(image) as picture:
            inputs, placement = self._feed.read(picture)
        [output] = await self.main.run(inputs, wanted=[self._pooler.output])
        return EmbeddingResult(self._vector(output), picture_size=PictureSize(*placement.picture))

    def _vector(self, output: Array) -> Array:
        return of_length_one(self._pooler.pooled(output[0]))


PIPELINE = ImageEmbedder
