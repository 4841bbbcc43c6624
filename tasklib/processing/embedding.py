"""From an encoder's outputs to one vector of length one."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from tasklib.core.errors import ModelError, listed
from tasklib.core.recipe import Pooling, Recipe
from tasklib.core.tensors import Array, Signature
from tasklib.processing.activation import check_numbers
from tasklib.processing.network import wrong_task_error

_FINISHED_OUTPUTS = ("sentence_embedding", "text_embeds", "image_embeds")


@dataclass(frozen=True)
class Pooler:
    output: int
    """The index of the output to read."""
    pooling: Pooling | None
    """None for an output that is one vector already."""

    @classmethod
    def of(cls, signature: Signature, recipe: Recipe, also_finished: tuple[str, ...] = ()) -> "Pooler":
        """`also_finished` names more outputs that are the embedding, unless the recipe has a pooling."""
        names = [output.name for output in signature.outputs]
        for name in _FINISHED_OUTPUTS if recipe.embedding.pooling else (*_FINISHED_OUTPUTS, *also_finished):
            if name in names:
                return cls(names.index(name), None)
        if recipe.embedding.unapplied_steps:
            raise ModelError(f"its embedding needs {listed(recipe.embedding.unapplied_steps)}, which tasklib lacks.")
        if pools_itself(signature):
            recipe.require("pooling")
            return cls.over_tokens(signature, recipe.embedding.pooling)
        shape = signature.outputs[0].shape or ()
        sizes = [size for size in shape[1:] if size != 1]
        has_classes = "logits" in names[0] or (len(recipe.labels or ()),) == shape[-1:]
        if not has_classes and len(sizes) == 1:
            return cls(0, None)
        if has_classes or len(shape) != 3:
            raise wrong_task_error(signature, "a vector as its output, or one for each token, and not classes")
        recipe.require("pooling")
        return cls(0, recipe.embedding.pooling)

    @classmethod
    def over_tokens(cls, signature: Signature, pooling: Pooling | None) -> "Pooler":
        names, wanted = [output.name for output in signature.outputs], f"{pooling}_pooled"
        return cls(names.index(wanted), None) if wanted in names else cls(0, pooling)

    def pooled(self, output: Array, count: int | None = None) -> Array:
        """`output` is that for one input, of whose vectors the first `count` are not padding."""
        if self.pooling is None:
            return output.ravel()
        if self.pooling == "cls":
            return np.array(output[0])  # A view would keep the whole batch.
        return np.asarray(output[:count].max(axis=0) if self.pooling == "max" else output[:count].mean(axis=0))


def pools_itself(signature: Signature) -> bool:
    """A text encoder that is built from a checkpoint has an output for each kind of pooling."""
    return {f"{pooling}_pooled" for pooling in get_args(Pooling)} <= {output.name for output in signature.outputs}


def of_length_one(vector: Array) -> Array:
    if not vector.any():
        raise ModelError("it gave a vector of zeros, which is like nothing. Check its weights and its `pooling`.")
    with np.errstate(all="ignore"):
        return check_numbers(vector / np.sqrt(vector @ vector)).astype(np.float32, copy=False)


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """What tells one embedder from another, whatever its file is called and wherever it runs."""

    input_kind: str
    prefixes: tuple[str, ...]
    probe: Array
    """Its embedding of a made-up input."""
