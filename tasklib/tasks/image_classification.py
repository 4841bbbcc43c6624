"""Image classification: what is this a picture of?"""

from collections.abc import AsyncIterator, Mapping
from typing import Any

from tasklib.core.geometry import Sampling, Size
from tasklib.core.tensors import Array
from tasklib.inputs.pictures import opened_picture
from tasklib.processing.network import wrong_task_error
from tasklib.processing.scores import CHOICE_DEFAULTS, class_count, class_scores, prepare_classifier, rank
from tasklib.processing.vision.feed import PICTURE_OPTIONS, PictureFeed
from tasklib.results import ClassificationResult, PictureSize
from tasklib.results.ranking import Ranking
from tasklib.tasks.pipeline import Part, Pipeline


class ImageClassifier(Pipeline[ClassificationResult]):
    INPUTS = {"image": "picture"}
    LOAD_OPTIONS = ("labels", *PICTURE_OPTIONS, "activation")
    DEFAULTS = CHOICE_DEFAULTS

    def __init__(self, parts: Mapping[str, Part]) -> None:
        super().__init__(parts)
        signature = self.main.signature
        gives_boxes = any(len(output.shape or ()) == 3 for output in signature.outputs[1:])
        if class_count(signature) is None or gives_boxes:
            raise wrong_task_error(signature, "one score for each class as its output")
        self._feed = PictureFeed(self.main, self.recipe, also_required=("labels",))

    async def prepare(self) -> None:
        self.recipe = await prepare_classifier(self.recipe, self.main.signature, self._probe_scores)

    async def _probe_scores(self) -> AsyncIterator[Array]:
        async for outputs in self._feed.probe():
            yield outputs[0].ravel()

    def sampling(self, picture: Size) -> Sampling:
        return self._feed.sampling(picture)

    async def predict(self, image: object, **choice: Any) -> ClassificationResult:
        ranking, size = await self._rank(image, choice)
        return ClassificationResult(ranking.categories(), picture_size=size)

    async def predict_for_page(self, image: object, **choice: Any) -> object:
        ranking, size = await self._rank(image, choice)
        return {"classes": ranking, "pictureSize": size}

    async def _rank(self, image: object, choice: Mapping[str, Any]) -> tuple[Ranking, PictureSize]:
        async with opened_picture(image) as picture:
            inputs, placement = self._feed.read(picture)
        [scores] = await self.main.run(inputs, wanted=[0])
        return rank(class_scores(scores, self.recipe), self.labels, **choice), PictureSize(*placement.picture)


PIPELINE = ImageClassifier
