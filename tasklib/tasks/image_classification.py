"""Image classification: what is this a picture of?"""

from typing import Any

from tasklib.recipe import Recipe
from tasklib.results import ClassificationResult
from tasklib.tasks.pictures import PicturePipeline
from tasklib.tasks.scores import CHOICE, check_class_count, choose, class_count, class_scores


class ImageClassifier(PicturePipeline[ClassificationResult]):
    DEFAULTS = CHOICE

    def adopt(self, recipe: Recipe) -> Recipe:
        count = class_count(self.engine.signature)
        if count is None or any(len(output.shape or ()) == 3 for output in self.engine.signature.outputs[1:]):
            raise self.misfit("one score for each class as its output")
        if recipe.labels:
            check_class_count(count, recipe)
        return recipe

    async def predict(self, image: object, **choice: Any) -> ClassificationResult:
        outputs, _ = await self.look(image)
        return choose(class_scores(outputs[0], self.recipe), self.labels, **choice)


PIPELINE = ImageClassifier
