"""What every task is: a way from its inputs, through the parts of a model, to a result."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar, cast

from tasklib.core.geometry import Sampling, Size
from tasklib.core.recipe import Recipe
from tasklib.core.tensors import Array, Signature, dequantize
from tasklib.processing.embedding import Fingerprint
from tasklib.results import Result
from tasklib.runtimes import turns
from tasklib.runtimes.engine import Engine, Held

if TYPE_CHECKING:
    from tasklib.processing.audio.cutting import Cutter

R_co = TypeVar("R_co", bound=Result, covariant=True)

InputKind = Literal["picture", "text", "sound"]


@dataclass(frozen=True)
class Part:
    """One network of a model: an engine, and the recipe that says how to use it."""

    engine: Engine
    recipe: Recipe

    @property
    def signature(self) -> Signature:
        return self.engine.signature

    async def run(self, inputs: Sequence[Array], wanted: Sequence[int] | None = None) -> list[Array]:
        """Return the outputs at the indices in `wanted`, or else all, as real numbers."""
        await turns.before_step()
        specs = self.signature.outputs
        indices = range(len(specs)) if wanted is None else wanted
        needs_all = len(indices) == len(specs)
        outputs = await self.engine.run(inputs, None if needs_all else indices)
        return [dequantize(cast("Array", outputs[index]), specs[index]) for index in indices]

    async def run_holding(
        self, inputs: Sequence[Array | Held], wanted: Sequence[int], kept: Sequence[int]
    ) -> tuple[list[Array], list[Held]]:
        """Also return the outputs in `kept`, which stay in the engine."""
        await turns.before_step()
        outputs: list[Any] = await self.engine.run(inputs, wanted, kept)
        return [outputs[index] for index in wanted], [outputs[index] for index in kept]


@dataclass(frozen=True)
class Hearing(Generic[R_co]):
    """How a task follows one sound as it comes."""

    cutter: "Cutter"
    predict: Callable[..., Awaitable[R_co | None]]
    """It is given a piece and the options, and returns None if it has nothing to tell."""


class Pipeline(ABC, Generic[R_co]):
    """A task on one model. Making one and preparing it raise `ModelError` if the model does not fit the task.

    A pipeline does not change once it is prepared. Whatever must last from frame to frame belongs to a stream.
    """

    INPUTS: ClassVar[Mapping[str, InputKind]]
    """The positional arguments of `predict`, by name."""
    PARTS: ClassVar[tuple[str, ...]] = ("main",)
    """The names of the model's networks. The first is the main one, which the caller's options describe."""
    OPTIONAL_PARTS: ClassVar[tuple[str, ...]] = ()
    """Those of them that a model may lack."""
    LOAD_OPTIONS: ClassVar[tuple[str, ...]]
    """The options with which a caller may add to the recipe."""
    DEFAULTS: ClassVar[Mapping[str, Any]]
    """The options of `predict`, which gets all of them on every call, and their usual values."""
    WRITES_TEXT: ClassVar[bool] = False
    """Whether it needs a tokenizer although it takes no text."""
    BATCH_SIZE: ClassVar[int] = 1
    """How many inputs `predict_batch` is given at once."""

    def __init__(self, parts: Mapping[str, Part]) -> None:
        self.parts = parts
        self.main = parts[self.PARTS[0]]
        self.recipe = self.main.recipe
        """The main part's recipe, to which the task adds what it decides."""

    @classmethod
    def for_parts(cls, parts: Mapping[str, Part]) -> "Pipeline[R_co]":
        """Make the pipeline. A task whose models work in several ways chooses one here."""
        return cls(parts)

    async def prepare(self) -> None:
        """Decide what the files left open, which may take running the model. It is called once, before `predict`."""

    @abstractmethod
    async def predict(self, *inputs: Any, **options: Any) -> R_co: ...

    async def predict_for_page(self, *inputs: Any, **options: Any) -> object:
        """Return the result, or its fields by their JavaScript names if those cross to a page faster."""
        return await self.predict(*inputs, **options)

    async def predict_batch(self, batch: Sequence[tuple[Any, ...]], **options: Any) -> Sequence[R_co]:
        return [await self.predict(*inputs, **options) for inputs in batch]

    def start_stream(self) -> Callable[..., Awaitable[R_co]] | None:
        """Return what takes the place of `predict` in one stream, if the task remembers anything between frames.

        It is given each frame's `Moment` before the inputs.
        """
        return None

    def start_hearing(self) -> Hearing[R_co]:
        """A task that takes a sound defines this."""
        raise NotImplementedError

    def fingerprint(self) -> Fingerprint | None:
        """Say which embedder this is, if it is one."""
        return None

    def sampling(self, picture: Size) -> Sampling | None:
        """Say how a picture of this size will be scaled, so that a page can do that first. None needs every pixel."""
        return None

    @property
    def labels(self) -> tuple[str, ...]:
        return self.recipe.labels or ()
