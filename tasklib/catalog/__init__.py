"""The built-in models. Each is a row of data, laid out as Task.Model.Runtime so that editors complete its name.

The first model of a task is its default, and so is the first runtime of a model.
"""

from tasklib.catalog import landmarks, pictures, sounds, texts  # noqa: F401 (importing them fills ENTRIES)
from tasklib.catalog.entry import ENTRIES
from tasklib.core.enums import Task

# Models are listed in the order of `Task`, whichever file defines them. A task's own entries keep their order.
ENTRIES.sort(key=lambda entry: list(Task).index(entry.task))
