"""ONNX's backends on CPython, which onnxruntime calls execution providers. None is ever swapped for the CPU."""

import json
import sys
from contextlib import redirect_stdout
from typing import Any, NamedTuple

from tasklib.core.errors import BackendError, listed


class Backend(NamedTuple):
    provider: str
    package: str
    """Each is a build of onnxruntime, and they overwrite one another's files."""
    needs: str = ""


BACKENDS = {
    "cpu": Backend("CPUExecutionProvider", "onnxruntime"),
    "cuda": Backend("CUDAExecutionProvider", '"onnxruntime-gpu[cuda,cudnn]"', "an NVIDIA GPU and its driver"),
    "coreml": Backend("CoreMLExecutionProvider", "onnxruntime", "macOS"),
    "directml": Backend("DmlExecutionProvider", "onnxruntime-directml", "Windows with DirectX 12"),
    "openvino": Backend("OpenVINOExecutionProvider", "onnxruntime-openvino", "Linux or Windows on x86-64"),
}


def check_installed(library: Any, backend: str) -> None:
    providers = library.get_available_providers()
    installed = [name for name, each in BACKENDS.items() if each.provider in providers]
    if backend not in installed:
        cause = f"it has no such backend. What works here: {listed(installed)}."
        raise unavailable(backend, cause) if backend in BACKENDS else BackendError(_cannot(backend, cause))


def unavailable(backend: str, cause: str) -> BackendError:
    _, package, needs = BACKENDS[backend]
    advice = f"It needs {needs}, and this in place of any other onnxruntime: pip install {package}"
    return BackendError(f"{_cannot(backend, cause)} {advice}")


def open_session(library: Any, source: str | bytes, backend: str, threads: int) -> Any:
    """Raise `BackendError` if the model would run on the CPU instead. Other errors are onnxruntime's own."""
    settings = library.SessionOptions()
    settings.intra_op_num_threads = threads
    settings.log_severity_level = 4  # Only what is fatal. It also raises every error that it would print.
    provider = BACKENDS[backend].provider
    if backend == "cpu":
        return library.InferenceSession(source, settings, [provider])

    settings.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    settings.enable_mem_pattern = backend != "directml"  # That one refuses it.
    if backend == "cuda":
        with redirect_stdout(sys.stderr):  # Standard output may be a table.
            library.preload_dlls()  # Otherwise it does not find the CUDA that pip installed.
    providers = [(provider, _provider_options(backend, threads))]
    session = library.InferenceSession(source, settings, providers, enable_fallback=False)
    if provider not in session.get_providers():
        raise unavailable(backend, "it did not start, so the model would run on the CPU.")
    if all(part.ep_name != provider for part in session.get_provider_graph_assignment_info()):
        raise unavailable(backend, "it takes none of this model's operators, so they would all run on the CPU.")
    return session


def _provider_options(backend: str, threads: int) -> dict[str, str]:
    """CUDA and OpenVINO would round float32 to fewer bits on newer hardware, and so give other answers."""
    for_openvino = {"CPU": {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": str(threads)}}
    by_backend = {
        "cuda": {"use_tf32": "0"},
        "coreml": {"ModelFormat": "MLProgram"},
        "openvino": {"device_type": "CPU", "load_config": json.dumps(for_openvino)},
    }
    return by_backend.get(backend, {})


def _cannot(backend: str, cause: str) -> str:
    return f"ONNX cannot run on {backend!r}: {cause}"
