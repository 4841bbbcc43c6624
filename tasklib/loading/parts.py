"""Opening each network of a model: from the catalog's files, a folder, a .task bundle, or one file."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from tasklib.core.concurrency import together
from tasklib.core.content import Content, named
from tasklib.core.enums import Runtime, Task
from tasklib.core.errors import DownloadError, ModelError, blaming, listed
from tasklib.core.locations import is_folder
from tasklib.core.recipe import Recipe
from tasklib.downloads.load import Load
from tasklib.formats import bundle
from tasklib.loading.engines import is_served, open_engine
from tasklib.loading.sources import MAIN_PART, Source, read_file
from tasklib.tasks import pipeline_class
from tasklib.tasks.pipeline import Part

_OF_ONE_FILE = ("model", "sha256", "file")


class PartsLoader:
    """It adds the closing of each engine that it opens to `on_failure`."""

    def __init__(
        self, task: Task, runtime: Runtime | None, options: Mapping[str, Any], load: Load, on_failure: ExitStack
    ) -> None:
        self._task = task
        self._runtime = runtime
        self._options = options
        self._shared_options = {name: value for name, value in options.items() if name not in _OF_ONE_FILE}
        self._load = load
        self._on_failure = on_failure
        self._kind = pipeline_class(task)

    async def open_all(self, mirrors: Sequence[Source], others: Mapping[str, Source]) -> dict[str, Part]:
        """Load the caller's `model`, or else the main network from one of `mirrors` and the rest from `others`."""
        main, *rest = self._kind.PARTS
        if not rest or not ("model" in self._options or mirrors):
            return {main: await self._open(mirrors, self._options)}
        if "model" in self._options:
            source = Source(self._options["model"], self._options.get("sha256"))
            parts = await self._from_callers(source)
        elif others:
            source = mirrors[0]
            parts = await self._from_members({main: source, **others}, self._options)
        else:
            source = mirrors[0]
            parts = await self._from_folder(mirrors)
        if missing := [name for name in self._kind.PARTS if name not in (*parts, *self._kind.OPTIONAL_PARTS)]:
            raise ModelError(
                f"{source.name}: this task's models have several networks, and it lacks the {listed(missing)}. "
                "Pass the folder or the .task bundle that holds them."
            )
        return parts

    async def _from_callers(self, source: Source) -> dict[str, Part]:
        main, address = self._kind.PARTS[0], source.address(self._load.settings)
        if not (source.likely_runtime or self._runtime is Runtime.REMOTE or is_served(address)):
            data = await self._as_one_file(source, address)
            if data is None:
                return await self._from_folder([])
            if bundle.is_bundle(data):
                with blaming(source.name):
                    members = bundle.read_bundle(data)
                sources = {name: Source(named(content, source.name)) for name, content in members.items()}
                return await self._from_members(sources, self._shared_options)
        return {main: await self._open([], self._options)}

    async def _as_one_file(self, source: Source, address: str) -> Content | None:
        """Return None for a folder, whose URL may lack its slash."""
        if address and is_folder(address):
            return None
        if address.startswith("http") and not source.name.endswith(".task"):
            return await self._load.read_if_there(address, source.sha256, may_be_folder=True)
        return await read_file(source, self._load)

    async def _from_members(self, members: Mapping[str, Source], of_first: Mapping[str, Any]) -> dict[str, Part]:
        """They open together, so that those in one file share its download."""
        names = [name for name in self._kind.PARTS if name in members]
        mesh, *opened = await together(
            self._mesh(members),
            *(self._open([members[name]], of_first) for name in names[:1]),
            *(self._open([members[name]], self._shared_options, is_first=False) for name in names[1:]),
        )
        return {name: replace(part, recipe=part.recipe | mesh) for name, part in zip(names, opened, strict=True)}

    async def _mesh(self, members: Mapping[str, Source]) -> Recipe:
        if bundle.MESH not in members:
            return Recipe()
        data = await read_file(members[bundle.MESH], self._load)
        with blaming(members[bundle.MESH].name):
            return Recipe(edges=bundle.mesh_edges(bytes(data)))

    async def _from_folder(self, mirrors: Sequence[Source]) -> dict[str, Part]:
        parts: dict[str, Part] = {}
        for name in self._kind.PARTS:
            # A hash and a file's name can only be those of one network.
            options = {key: it for key, it in self._options.items() if not parts or key not in ("sha256", "file")}
            try:
                parts[name] = await self._open(mirrors, options, name, is_first=not parts)
            except DownloadError as error:
                can_be_alone = set(self._kind.PARTS[1:]) <= set(self._kind.OPTIONAL_PARTS)
                if error.is_absent and not parts and can_be_alone:
                    return {name: await self._open(mirrors, options)}
                if not error.is_absent or name not in self._kind.OPTIONAL_PARTS:
                    raise
        return parts

    async def _open(
        self, mirrors: Sequence[Source], options: Mapping[str, Any], stem: str = MAIN_PART, is_first: bool = True
    ) -> Part:
        engine, recipe = await open_engine(self._runtime, mirrors, options, self._load, self._task, stem, is_first)
        self._on_failure.callback(engine.close)
        return Part(engine, recipe)
