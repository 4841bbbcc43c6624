"""Taking a built-in model from its checkpoint where its export is not to be had, as on a mirror of the hub."""

from typing import Any

from tasklib.core.errors import BackendError, DownloadError
from tasklib.core.settings import Settings
from tasklib.downloads.failures import ABSENT
from tasklib.downloads.load import Files, Load
from tasklib.downloads.sharing import Shared
from tasklib.host import IN_BROWSER, cache
from tasklib.host.interface import Stored
from tasklib.loading.pipelines import Plan, load_pipeline
from tasklib.tasks.pipeline import Pipeline


async def load_either(
    export: Plan, checkpoint: Plan | None, settings: Settings, shared: Shared, earlier: Files | None
) -> tuple[Pipeline[Any], Load]:
    """Load the export, or the checkpoint if the hub refuses the export or its runtime is not installed.

    A refusal is noted in the cache, so that later loads go straight to the checkpoint. Without the note they would fail
    offline, since a network fault is no reason to fall back.
    """

    async def attempt(plan: Plan, *notes: str) -> tuple[Pipeline[Any], Load]:
        load = Load(settings, plan.options, shared, earlier=earlier)
        load.claim.keys.update(notes)
        return await load_pipeline(plan, load), load

    if checkpoint is None:
        return await attempt(export)
    folder = export.mirrors[0].address(settings)
    note = f"{folder}#refused"
    if earlier is None and await cache.read(note):
        try:
            return await attempt(checkpoint, note)
        except DownloadError as error:
            if error.status not in ABSENT:
                raise
            await cache.evict([note])  # The mirror has changed.

    try:
        return await attempt(export)
    except (DownloadError, BackendError) as error:
        is_refused = isinstance(error, DownloadError) and error.status in ABSENT and folder in str(error)
        is_not_installed = isinstance(error, BackendError) and not IN_BROWSER
        if not (is_refused or is_not_installed):
            raise
        notes = [note] if is_refused and earlier is None else []
        try:
            loaded = await attempt(checkpoint, *notes)
        except (DownloadError, BackendError) as second:
            error.args = (f"{error} Nor could it be built from its checkpoint. {second}",)
            raise error from None
    for key in notes:
        await cache.write(key, Stored(key, b"", ""))
    return loaded
