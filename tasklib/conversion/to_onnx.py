"""Exports a checkpoint to ONNX with PyTorch, as a folder in the hub's layout."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from tasklib.conversion import export, whisper
from tasklib.conversion.checkpoint import load_checkpoint
from tasklib.conversion.comparison import deviation, reference
from tasklib.conversion.destination import check_vacant, deliver
from tasklib.core.enums import Task
from tasklib.core.errors import ModelError

# The most by which a probe's score may differ from the original's. Pictures are also resampled a little differently.
_FLOAT_TOLERANCE = 0.02
_INT8_TOLERANCE = 0.15


async def convert(name: str, out: Path, *, int8: bool, say: Callable[[str], object]) -> None:
    """Export a checkpoint, run test inputs through both models, and write the folder only if the scores agree.

    Args:
        name: A repository on the hub, optionally with `@revision`, or a local folder.
        out: The folder to write, which must be empty or absent.
        int8: Whether to quantise a model of text or speech. It stays in float if its scores would change too much.
        say: Receives a line about each step.

    Raises:
        InputError: `out` is not an empty folder.
        DownloadError: The checkpoint cannot be fetched.
        ModelError: It cannot be loaded or exported, or the export's scores differ from the original's.
    """
    check_vacant(out)
    say(f"Loading {name}.")
    checkpoint = load_checkpoint(name)
    is_speech = checkpoint.task is Task.SPEECH_RECOGNITION
    expected = [] if is_speech else reference(checkpoint)

    async def compare(folder: Path) -> float:
        return await (
            whisper.deviation(checkpoint, folder) if is_speech else deviation(checkpoint.task, folder, expected)
        )

    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        say(f"Exporting it to ONNX, for {checkpoint.task}.")
        checkpoint.save_settings(folder)
        in_float = (whisper if is_speech else export).to_onnx(checkpoint, folder / "onnx")
        error = await compare(folder)
        if error > _FLOAT_TOLERANCE:
            raise ModelError(f"The export's scores differ from those of {name} by {error:.3f}, so nothing was written.")
        probes = "a made-up sound" if is_speech else f"{len(expected)} probes"
        say(f"On {probes}, its scores are within {error:.4f} of the original's.")

        if int8 and (checkpoint.reads_text or is_speech):  # A picture model gets much less exact.
            in_int8 = [export.to_int8(path) for path in in_float]
            error = await compare(folder)
            is_kept = error <= _INT8_TOLERANCE
            say(f"In int8 they are within {error:.4f}, so it {'is kept' if is_kept else 'stays in float'}.")
            for path in in_float if is_kept else in_int8:
                path.unlink()
        deliver(folder, out)
    say(f"Wrote {out}. Try: tasklib run {checkpoint.task} --model {out} ...")
