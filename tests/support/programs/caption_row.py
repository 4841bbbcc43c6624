"""The toy task's row in the catalog."""

from tasklib.catalog.entry import Entry, index
from tasklib.core.enums import Task


@index(Task.CAPTION)
class Caption:
    class CustomModel:
        ONNX = Entry("A toy")
