"""Labels and colours that a model's maker publishes only inside its npm package."""

from dataclasses import dataclass
from typing import Any

from tasklib.core.errors import DownloadError
from tasklib.downloads.load import Load, locate
from tasklib.runtimes.packages import NpmFile


@dataclass(frozen=True)
class ScriptData:
    """A value that a CommonJS file exports. Reading it needs a browser, as the models that use it do."""

    file: NpmFile
    path: tuple[str, ...]
    """The names of the properties that lead from the file's exports to the value."""
    names_from_one: str | None = None
    """If the value maps ids that start at 1 to records, this is the field that holds a record's name."""

    async def read(self, load: Load) -> Any:
        from tasklib.host.browser import javascript

        scripts = await javascript.import_glue("host/browser/scripts.js")
        source = javascript.to_array(await load.read_package(locate(self.file.url(load.settings))))
        with javascript.translating(DownloadError, f"{self.file} is not the published file: "):
            exported = await scripts.importCommonJs(source)
            for name in self.path:
                exported = getattr(exported, name)
            value = exported.to_py()
        if self.names_from_one:
            return {int(key) - 1: record[self.names_from_one] for key, record in value.items()}
        return value
