"""`tasklib check` fetches built-in models from each of their mirrors, and runs them on samples with known answers."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from tasklib.api.model import Model
from tasklib.api.registry import list_models, load_runner
from tasklib.catalog.entry import Entry, Variant
from tasklib.checking import browser, samples
from tasklib.core.enums import Runtime
from tasklib.core.errors import BackendError, DownloadError, ModelError, TasklibError
from tasklib.core.settings import JSDELIVR, current_settings
from tasklib.downloads.failures import ABSENT
from tasklib.downloads.load import Load
from tasklib.downloads.pins import pinned_hash
from tasklib.host import network
from tasklib.host.interface import OnProgress
from tasklib.loading.sources import Source, read_file, read_model
from tasklib.vendoring.selection import variants_called

_RUN_ON_CPYTHON = (Runtime.TFLITE, Runtime.ONNX)


@dataclass
class Finding:
    """What was found of one entry at one of its mirrors."""

    entry: Entry[Any]
    variant: Variant
    address: str
    host: str
    files: str = ""
    answer: str = ""
    digest: str = ""
    """Of the files that the network is in."""
    error: TasklibError | None = None

    def judge(self, result: Mapping[str, Any] | TasklibError, photos: Path) -> None:
        if isinstance(result, TasklibError):
            self.answer, self.error = "not run" if isinstance(result, BackendError) else "failed", result
        elif (sample := samples.sample_for(self.entry)).is_right(result, photos):
            self.answer = "right"
        else:
            self.answer, self.error = "wrong", ModelError(f"It should have found {sample.expected}, and did not.")


async def check(names: Sequence[str], on_progress: OnProgress, report: Callable[[Finding], object]) -> None:
    """Report a finding for each mirror of the named entries, or of all. The cache is not asked for their files."""
    chosen = [pair for name in names for pair in variants_called(name)]
    chosen = chosen or [(entry, entry._variants[0]) for entry in list_models() if entry._variants]
    settings, for_browser = current_settings(), []
    with TemporaryDirectory() as scratch:
        photos = Path(scratch)
        samples.write_photos(photos, [entry for entry, _ in chosen])
        for entry, variant in chosen:
            findings = [
                await _check_mirror(
                    entry, variant, source, Load(settings, {"on_progress": on_progress}, cached=False), photos
                )
                for source in variant.sources(settings)
            ]
            if entry.runtime not in _RUN_ON_CPYTHON and any(finding.digest for finding in findings):
                for_browser.append(findings)
                continue
            for finding in findings:
                report(finding)
        await _run_in_browser(for_browser, on_progress, photos)
    for findings in for_browser:
        for finding in findings:
            report(finding)


async def _check_mirror(entry: Entry[Any], variant: Variant, source: Source, load: Load, photos: Path) -> Finding:
    address = source.address(load.settings)
    finding = Finding(entry, variant, address, await _host_of(address, load))
    try:
        model = await read_model([source], load)
        for part in variant.part_sources(load.settings).values():
            await read_file(part, load)
    except TasklibError as error:
        finding.files, finding.error = _in_a_word(error), error
        return finding
    finding.files = "verified" if source.sha256 or pinned_hash(address) else "no hash"
    finding.digest = hashlib.sha256(b"".join(map(bytes, (model.data, *model.weights)))).hexdigest()
    if entry.runtime in _RUN_ON_CPYTHON:
        from_here = replace(entry, _variants=[replace(variant, mirrors=[source])])
        finding.judge(await _run_here(from_here, load, photos), photos)
    return finding


async def _host_of(address: str, load: Load) -> str:
    """Where jsDelivr cannot be reached, a download goes through the npm client, and that is then what is checked."""
    if address.startswith(JSDELIVR):
        try:
            is_blocked = (await network.exchange(load.request(address), None)).status == 403
        except DownloadError:
            is_blocked = True
        if is_blocked:
            return "the npm client"
    return urlsplit(address).hostname or "this machine"


def _in_a_word(error: TasklibError) -> str:
    if not isinstance(error, DownloadError):
        return "damaged"
    if error.status is None:
        return "changed"
    return "missing" if error.status in ABSENT else "unreachable"


async def _run_here(entry: Entry[Any], earlier: Load, photos: Path) -> dict[str, Any] | TasklibError:
    try:
        runner, _ = await load_runner(entry, None, {}, earlier.settings, earlier.shared, earlier.files)
        async with Model(runner) as model:
            return await samples.answer_of(model, samples.sample_for(entry), photos)
    except TasklibError as error:
        return error


async def _run_in_browser(by_entry: Sequence[Sequence[Finding]], on_progress: OnProgress, photos: Path) -> None:
    """A page takes each entry from the first mirror that has it. Its answer holds for the same files elsewhere."""
    sound = [[finding for finding in findings if finding.digest] for findings in by_entry]
    results = (
        await browser.run([(first.entry, first.variant) for first, *_ in sound], on_progress, photos) if sound else []
    )
    for findings, result in zip(sound, results, strict=True):
        for finding in findings:
            if finding.digest == findings[0].digest:
                finding.judge(result, photos)
            else:
                finding.answer = "not run"
