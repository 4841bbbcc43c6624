"""A tasklib detector as sahi takes one, so that only the slicing and the merging differ."""

from collections.abc import Callable
from typing import Any

from sahi.models.base import DetectionModel
from sahi.predict import get_sliced_prediction
from sahi.prediction import ObjectPrediction

import tasklib
from tasklib.core.tensors import Array
from tools.harness.crowds import Corners


class _Detector(DetectionModel):  # type: ignore[misc]
    def set_model(self, model: tasklib.sync.Model[Any], **_: object) -> None:
        self.model = model

    def perform_inference(self, image: Array) -> None:
        self._original_predictions = self.model.predict(image).objects

    def _create_object_prediction_list_from_original_predictions(
        self, shift_amount_list: Any = ((0, 0),), full_shape_list: Any = None
    ) -> None:
        shift = shift_amount_list if isinstance(shift_amount_list[0], int) else shift_amount_list[0]
        self._object_prediction_list_per_image = [
            [
                ObjectPrediction(list(it.bounding_box.corners), it.class_index, it.class_name, None, it.score, shift)
                for it in self._original_predictions
            ]
        ]


def sliced(model: tasklib.sync.Model[Any], side: int | None) -> Callable[[Array], list[Corners]]:
    """With no side, sahi chooses one. All else is at its defaults, which include a pass over the whole picture."""
    detector = _Detector(model=model, device="cpu")

    def find(pixels: Array) -> list[Corners]:
        result = get_sliced_prediction(pixels, detector, side, side, verbose=0)
        return [tuple(found.bbox.to_xyxy()) for found in result.object_prediction_list]

    return find
