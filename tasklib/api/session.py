"""Any model without a task: numpy in, numpy out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from tasklib.api.cache import SHARED
from tasklib.api.loaded import Loaded
from tasklib.core.enums import Runtime
from tasklib.core.errors import InputError, blaming, listed
from tasklib.core.locations import Reference
from tasklib.core.settings import Settings, current_settings
from tasklib.core.tensors import DTYPES, Array, TensorSpec, datatype_of, format_shape, format_tensor
from tasklib.downloads.load import Files, Load
from tasklib.downloads.sharing import Shared
from tasklib.loading.engines import engine_option_names, open_engine
from tasklib.options import LOAD_OPTIONS, SessionOptions, check_options
from tasklib.runtimes.engine import Reader


async def open_session(
    model: Reference | bytes, *, runtime: Runtime | str | None = None, **options: Unpack[SessionOptions]
) -> "Session":
    """Open a model without a task.

    Args:
        model: A TFLite, ONNX or TFJS model as a URL, a path or bytes, or the address of one on an inference server.
        runtime: Where the model's format should not decide.
        options: Those of the runtime.

    Raises:
        InputError: The runtime or an option is unknown or not usable.
        DownloadError: A file or the server could not be reached.
        ModelError: The model is damaged, or has a type that the runtime lacks.
        BackendError: The runtime or the backend is not available here.
    """
    session, _ = await load_session({**options, "model": model, "runtime": runtime}, current_settings(), SHARED)
    return session


async def load_session(
    given: dict[str, Any], settings: Settings, shared: Shared, earlier: Files | None = None
) -> tuple["Session", Files]:
    """Also return the files that were read. Given as `earlier`, they open the very same model again."""
    runtime = Runtime(name) if (name := given.pop("runtime", None)) else None
    options = check_options(given, engine_option_names(runtime), "open_session", LOAD_OPTIONS)
    async with Load(settings, options, shared, earlier=earlier) as load:
        engine, _ = await open_engine(runtime, [], options, load)
    return Session(engine, load.claim), load.files


class Outputs(Mapping[str, Array]):
    """A run's outputs by name. Each is copied out of the engine when it is first asked for."""

    def __init__(self, readers: Mapping[str, Reader]) -> None:
        self._values: dict[str, Reader | Array] = dict(readers)

    def __getitem__(self, name: str) -> Array:
        value = self._values[name]
        if not isinstance(value, np.ndarray):
            value = value()
            self._values[name] = value
        return value

    def __contains__(self, name: object) -> bool:
        return name in self._values  # Mapping's own would read it.

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {format_tensor(array)}" for name, array in self.items())


class Session(Loaded):
    """A model, ready to run on tensors. Close it, or use `async with`, to free its memory."""

    async def run(self, inputs: Mapping[str, Any]) -> Outputs:
        """Run the model once.

        Args:
            inputs: An array for each input, by its name. An array must have the input's own type. A list is converted.

        Raises:
            InputError: An input is missing, or has the wrong type or shape.
            ModelError: The session is closed, or the model failed to run.
            BackendError: The runtime was lost during the call.
        """
        specs = self.signature.inputs
        names = [spec.name for spec in specs]
        if not isinstance(inputs, Mapping) or set(inputs) != set(names):
            given = listed(map(repr, inputs)) if isinstance(inputs, Mapping) and inputs else type(inputs).__name__
            raise InputError(f"The model takes a dict of {listed(map(repr, names or ['nothing']))}, but got {given}.")
        with blaming(self._engine.name):
            readers = await self._engine.run_lazily([_checked(spec, inputs[spec.name]) for spec in specs])
        return Outputs({spec.name: read for spec, read in zip(self.signature.outputs, readers, strict=True)})

    def close(self) -> None:
        """Free the model. Outputs that it has given stay readable."""
        self._claim.release()
        self._engine.close()

    def __repr__(self) -> str:
        return f"<tasklib.Session {self._engine.name} on {self.backend}: {self.signature}>"


def _checked(spec: TensorSpec, value: Any) -> Array:
    array = np.asarray(value) if isinstance(value, (np.ndarray, np.generic)) else _converted(spec, value)
    datatype = datatype_of(array)
    if datatype != spec.datatype or not _fits(array.shape, spec.shape):
        raise InputError(
            f"Input {spec.name!r} must be {spec.datatype} {format_shape(spec.shape)}, "
            f"but it is {datatype} {format_shape(array.shape)}."
        )
    return array.astype(DTYPES[datatype], order="C", copy=False)


def _converted(spec: TensorSpec, value: Any) -> Array:
    """Python's own numbers have no width, so they take the input's if that loses no whole number."""
    try:
        plain = np.array(value, object if spec.datatype == "BYTES" else None)
    except ValueError as error:
        raise InputError(f"Input {spec.name!r} is not a rectangular list: {error}") from error
    dtype = DTYPES[spec.datatype]
    if plain.dtype.kind not in "iuf" or dtype.kind not in "iuf":
        return plain
    with np.errstate(invalid="ignore"):
        array = plain.astype(dtype)
    return array if dtype.kind == "f" or np.array_equal(array, plain) else plain


def _fits(shape: Sequence[int], wanted: Sequence[int] | None) -> bool:
    if wanted is None:
        return True
    return len(shape) == len(wanted) and all(want in (-1, size) for size, want in zip(shape, wanted, strict=True))
