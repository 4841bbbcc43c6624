"""`tasklib convert`."""

import argparse
from pathlib import Path
from typing import Any

from tasklib.cli.file_kinds import SUFFIXES
from tasklib.cli.inputs import calls
from tasklib.cli.terminal import clear_bar, printable, show_bar
from tasklib.core.enums import Runtime
from tasklib.core.errors import BackendError, InputError
from tasklib.formats.text_files import decode, lines_of


async def convert(arguments: argparse.Namespace) -> None:
    from tasklib.conversion import agreement, to_tflite  # Other commands need not import the architectures.

    runtime, inputs = Runtime(arguments.runtime), _inputs_in(arguments.check) if arguments.check else None
    if runtime is Runtime.TFLITE:
        task = await to_tflite.convert(
            arguments.checkpoint, arguments.out, int8=not arguments.float, on_progress=show_bar
        )
        clear_bar()
        print(f"Wrote {arguments.out}. Try: tasklib run {task} --model {arguments.out} ...")
    elif runtime is Runtime.ONNX:
        await _to_onnx(arguments)
    else:
        raise InputError(f"A checkpoint converts to TFLite or ONNX, and not to {runtime}.")
    if inputs is not None:
        print(*map(printable, await agreement.compare(arguments.checkpoint, arguments.out, inputs)), sep="\n")


async def _to_onnx(arguments: argparse.Namespace) -> None:
    try:
        from tasklib.conversion import to_onnx
    except ModuleNotFoundError as error:
        raise BackendError(
            f"Converting to ONNX needs {error.name}. Pass --runtime TFLite, or install all it needs: "
            "pip install torch transformers onnx onnxscript onnxruntime"
        ) from error
    await to_onnx.convert(arguments.checkpoint, arguments.out, int8=not arguments.float, say=print)


def _inputs_in(path: Path) -> list[Any]:
    if not path.exists():
        raise InputError(f"{path} is not there. Pass a file with a text on each line, or a folder of pictures.")
    if path.is_dir() or path.suffix.lower() in SUFFIXES["picture"]:
        return [picture for (picture,) in calls({"image": "picture"}, [str(path)])]
    return [line for line in lines_of(decode(path.read_bytes(), "check")) if line.strip()]
