"""Running a loaded task: what `Model` and the script tag's bridge have in common."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Generic, Literal

from tasklib.api.batches import Call, check_call, run_batch
from tasklib.core.errors import InputError, blaming
from tasklib.downloads.sharing import Claim
from tasklib.options import PREDICT_OPTIONS, check_options
from tasklib.runtimes import turns
from tasklib.tasks.pipeline import Pipeline, R_co

OnError = Literal["raise", "return"]


class Runner(Generic[R_co]):
    """It checks each call, adds the defaults from the load, and names the model in its errors."""

    def __init__(self, pipeline: Pipeline[R_co], claim: Claim, timeout: float) -> None:
        self.pipeline, self.claim, self.timeout = pipeline, claim, timeout
        self.engine = pipeline.main.engine
        self.defaults = {name: pipeline.recipe.defaults.get(name, usual) for name, usual in pipeline.DEFAULTS.items()}
        self.input_kinds = list(pipeline.INPUTS.values())

    def options(self, given: Mapping[str, Any], *also_known: str) -> dict[str, Any]:
        """Return every option of `predict`, checked."""
        if not given:
            return dict(self.defaults)
        known = dict.fromkeys([*self.defaults, *also_known])
        return self.defaults | check_options(given, known, "predict", PREDICT_OPTIONS)

    async def predict(self, call: Call, options: Mapping[str, Any]) -> R_co:
        with self.running(call):
            return await self.pipeline.predict(*call, **options)

    async def predict_many(
        self, calls: list[Call], given: Mapping[str, Any], on_error: OnError
    ) -> list[R_co | InputError]:
        options = self.options(given, "on_progress")
        on_progress = options["on_progress"] if "on_progress" in self.defaults else options.pop("on_progress", None)
        with self.running():
            return await run_batch(self.pipeline, calls, options, on_progress, returns_errors=returns_errors(on_error))

    @contextmanager
    def running(self, call: Call | None = None, *, is_long: bool = False) -> Iterator[None]:
        """Surround any use of the pipeline. `is_long` says that short calls may pass this one."""
        if call is not None:
            check_call(self.pipeline, call)
        with blaming(self.engine.name), turns.call(is_long=is_long):
            self.engine.check_open()
            yield

    def close(self) -> None:
        self.claim.release()
        for part in self.pipeline.parts.values():
            part.engine.close()


def returns_errors(on_error: object) -> bool:
    if on_error not in ("raise", "return"):
        raise InputError(f"`on_error` must be 'raise' or 'return', not {on_error!r}.")
    return on_error == "return"
