"""The one table of options. An editor reads it as it stands.

From it also come the checks, the command line's flags, the TypeScript types and the table in docs/options.md. A row
has a type, a `Kind` unless the type is a `Literal`, and a meaning. None is the same as leaving an option out.
"""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from tasklib.core.recipe import Activation, Channels, Pooling, Resize
from tasklib.options import kinds

if TYPE_CHECKING:
    from tasklib.host.interface import Progress

File = str | os.PathLike[str] | bytes | bytearray | memoryview

Switch = Annotated[bool | None, kinds.SWITCH]
Count = Annotated[int | None, kinds.COUNT]
Fraction = Annotated[float | None, kinds.FRACTION]
PerChannel = Annotated[float | Sequence[float] | None, kinds.PER_CHANNEL]
Names = Annotated[Collection[str] | None, kinds.NAMES]
Listener = Annotated[Callable[["Progress"], object] | None, kinds.LISTENER]


class _ResultOptions(TypedDict, total=False):
    """The options of `predict` that `load` also takes, as their defaults."""

    max_results: Annotated[Count, "Keep only this many of the best."]
    score_threshold: Annotated[Fraction, "Drop lower scores."]
    allowlist: Annotated[Names, "Keep only these classes."]
    denylist: Annotated[Names, "Drop these classes."]
    iou_threshold: Annotated[Fraction, "How much two boxes of a class may overlap, unless the model suppresses them."]
    tiles: Annotated[Switch, "Also look in overlapping tiles, for small objects in a large image."]
    mask_size: Annotated[Literal["model", "input"] | None, "Whose size the mask has. The default is the model's."]
    confidence: Annotated[
        bool | Collection[str] | None, kinds.ALL_OR_NAMES, "The classes whose probability at each pixel is wanted."
    ]
    legend: Annotated[Literal["all", "present"] | None, "Which classes the legend lists."]
    colormap: Annotated[Sequence[Sequence[int]] | None, kinds.COLORS, "The red, green and blue of each class."]
    threshold: Annotated[Fraction, "What a yes or a no must pass to be a verdict: 0.5, and 0.85 for Toxicity."]
    toxicity_labels: Annotated[Names, "Report only these labels."]
    multi_label: Annotated[Switch, "For ZeroShot, score each label by itself, so that several may hold."]
    allow_none: Annotated[Switch, "Give no class if no label fits, and no answer if the passage has none."]
    role: Annotated[Literal["query", "document"] | None, "Which prefix a text gets, for a model that has two."]
    language: Annotated[
        str | None, kinds.NAME, 'The code of the language that is spoken, such as "fr". By default it is detected.'
    ]
    sample_rate: Annotated[Count, "The rate of samples that come without one."]
    tile_size: Annotated[Count, "The side of the largest tile, for a model with free sizes: 256."]
    mask: Annotated[Switch, "Also give the pixels that the people cover."]
    smooth: Annotated[Switch, "In a stream, even out the jitter of the points. It is on by default."]
    refine: Annotated[Switch, "Average with bicubic, then correct the result so that it shrinks back to the input."]


class PredictOptions(_ResultOptions, total=False):
    labels: Annotated[
        Collection[str] | Mapping[str, str | Sequence[str]] | None,
        kinds.NAMES_OR_MEANINGS,
        "The classes' names in this call. For ZeroShot, they are the classes themselves.",
    ]
    bgr: Annotated[Switch, "In Python: arrays have blue first, as OpenCV's do. Files are read as ever."]
    on_progress: Annotated[Listener, "It is told how much of a long input is done. Any batch takes it, for its inputs."]


class SessionOptions(TypedDict, total=False):
    file: Annotated[str | None, kinds.PATH, "The model's path in its folder."]
    backend: Annotated[
        Literal["cpu", "wasm", "webgl", "webgpu", "cuda", "coreml", "directml", "openvino", "remote"] | None,
        kinds.BACKEND,
        "What the network runs on. On CPython, ONNX also has cuda, coreml, directml and openvino.",
    ]
    num_threads: Annotated[Count, "How many threads the network gets: 4, and never more than the cores."]
    sha256: Annotated[str | None, kinds.DIGEST, "The hash that the model's file must have. For TFJS, model.json's."]
    timeout: Annotated[float | None, kinds.SECONDS, "For how many seconds a server may send nothing: 30."]
    on_progress: Annotated[Listener, "It is told each download's `file`, `loaded` and `total`, in bytes."]
    version: Annotated[int | str | None, kinds.RELEASE, "As text, a release of TFJS. As a number, MobileNet's version."]
    headers: Annotated[
        Mapping[str, str] | None, kinds.HEADERS, "What each request to the model's own origin carries, such as a token."
    ]
    encoding: Annotated[Literal["binary", "json"] | None, "How tensors are sent to a remote model."]


class LoadOptions(SessionOptions, _ResultOptions, total=False):
    labels: Annotated[
        Sequence[str] | Mapping[Any, Any] | File | None, kinds.LABELS, "The classes' names, or a file of them."
    ]
    vocab: Annotated[
        Sequence[Any] | Mapping[str, Any] | File | None, kinds.VOCAB, "A text model's tokens, or a file of them."
    ]
    lowercase: Annotated[
        Switch, "Lower-case each text. The default is the tokenizer's, or else yes if the vocabulary has no capitals."
    ]
    hypothesis: Annotated[
        str | None, kinds.TEMPLATE, 'What an NLI model judges for each label. The default is "This example is {}."'
    ]
    pooling: Annotated[Pooling | None, "How an encoder's vectors become one, where its files do not say."]
    prefix: Annotated[str | None, kinds.TEXT, "What an embedder puts before each text."]
    query_prefix: Annotated[str | None, kinds.TEXT, 'What it puts before a query instead, such as E5\'s "query: ".']
    document_prefix: Annotated[str | None, kinds.TEXT, 'What it puts before a document, such as E5\'s "passage: ".']
    mean: Annotated[PerChannel, "What is subtracted from pixels of 0..255."]
    std: Annotated[PerChannel, "What then divides them."]
    size: Annotated[int | Sequence[int] | None, kinds.SIZE, "The input's size, for a model that leaves it free."]
    resize: Annotated[Resize | None, "How an image is fitted to the input."]
    channels: Annotated[
        Channels | None, "The order of colours that the model takes. For that of your array, see `bgr`."
    ]
    model_rate: Annotated[Count, "The samples a second that an audio classifier takes, where its files do not say."]
    activation: Annotated[Activation | None, "What turns the outputs into scores, where that cannot be told."]
    box_format: Annotated[
        Literal["ssd", "yolov5-nms", "corners", "yolox", "ultralytics", "detr"] | None,
        "How a detector writes its boxes, where that cannot be told.",
    ]

    # These pick among the variants of a built-in model, whose row in the catalog lists their values.
    alpha: Annotated[float | None, kinds.NUMBER, "MobileNet's width."]
    base: Annotated[str | None, kinds.NAME, "CocoSsd's backbone or Deeplab's classes, on TFJS."]
    quantization_bytes: Annotated[Count, "How many bytes each of Deeplab's weights has, on TFJS."]
    variant: Annotated[str | None, kinds.NAME, "Which of a model's published sizes it is, such as full or lite."]
    scale: Annotated[Count, "How many times larger Esrgan makes an image."]


class EntryOptions(LoadOptions, total=False):
    """What `load` takes."""

    model: Annotated[
        File | None,
        kinds.FILE,
        "A URL, a path, a folder, bytes or `hf:owner/name@revision`. On a built-in entry, another copy of its file.",
    ]


class DrawOptions(TypedDict, total=False):
    color: Annotated[str | None, kinds.COLOR, "The colour of all that is drawn. By default each class has its own."]
    line_width: Annotated[float | None, kinds.LENGTH, "In pixels. By default it follows the image's size."]
    labels: Annotated[Switch, "Show names and scores. It is on by default."]
    background: Annotated[
        object | None, kinds.BACKGROUND, "In place of the shapes, show what the result's masks cover before this."
    ]
    hide: Annotated[
        str | None, kinds.HIDING, "In place of the shapes, cover each object that was found, with a margin."
    ]
    bgr: Annotated[Switch, "In Python: the image is an array with blue first. The drawing is RGBA as ever."]
    canvas: Annotated[object | None, kinds.CANVAS, "From Python in a page: a canvas that also gets the drawing."]
