"""Reads a recipe from TFLite metadata, and from the files that are packed with it."""

from typing import Final
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np

from tasklib.core.content import Content as FileContent
from tasklib.core.content import as_file
from tasklib.core.errors import ModelError
from tasklib.core.recipe import (
    Anchors,
    BoxLayout,
    BoxRecipe,
    Calibration,
    PictureRecipe,
    Recipe,
    ScoreRecipe,
    SoundRecipe,
    TextRecipe,
    WordPieceRules,
)
from tasklib.formats.flatbuffer import Node
from tasklib.formats.labels import parse_labels
from tasklib.formats.schemas.tflite_metadata import (
    AssociatedFile,
    AssociatedFileType,
    AudioProperties,
    BertTokenizerOptions,
    BoundingBoxProperties,
    Content,
    ContentProperties,
    CoordinateType,
    CustomMetadata,
    FixedAnchor,
    FixedAnchorsSchema,
    NormalizationOptions,
    ObjectDetectorOptions,
    ProcessUnit,
    ProcessUnitOptions,
    RegexTokenizerOptions,
    ScoreCalibrationOptions,
    ScoreThresholdingOptions,
    SsdAnchorsOptions,
    SubGraphMetadata,
    TensorMetadata,
    TensorsDecodingOptions,
)
from tasklib.formats.vocabulary import read_vocab

_TRANSFORMS: Final = ("identity", "log", "logit")
"""Our name for each value of ScoreTransformationType, in order."""
_BOX_KINDS: Final = ("corners", "corners", "corner-size", "centre-size")
"""Our name for each value of BoundingBoxType, in order. The first is UNKNOWN."""
_DETECTOR_OUTPUT_PREFIXES = (("location",), ("categor", "class"), ("score",), ("num",))
"""How the names of a detector's boxes, classes, scores and count begin."""
_MAX_PACKED_MEGABYTES = 16
_MAX_PACKED_BYTES = _MAX_PACKED_MEGABYTES * 1024 * 1024


class MetadataReader:
    """Reads one subgraph's metadata. `data` is the whole model file, which also holds the packed files."""

    def __init__(self, subgraph: Node, data: FileContent) -> None:
        self._subgraph = subgraph
        self._data = data
        self._outputs = subgraph.children(SubGraphMetadata.OUTPUT_TENSOR_METADATA)

    def recipe(self) -> Recipe:
        inputs = self._subgraph.children(SubGraphMetadata.INPUT_TENSOR_METADATA)
        recipe = Recipe(
            input_names=tuple(tensor.text(TensorMetadata.NAME) for tensor in inputs) or None,
            output_names=tuple(tensor.text(TensorMetadata.NAME) for tensor in self._outputs) or None,
            boxes=BoxRecipe(output_order=self._output_order()),
        )
        input_units = list(self._subgraph.children(SubGraphMetadata.INPUT_PROCESS_UNITS))
        for tensor in inputs:
            input_units.extend(tensor.children(TensorMetadata.PROCESS_UNITS))
            recipe |= _sound_recipe(tensor)
        for unit in input_units:
            recipe |= self._preprocessing(unit)
        for tensor in reversed(self._outputs):  # The first output comes last, so that its labels win.
            recipe |= self._postprocessing(tensor)
        for custom in self._subgraph.children(SubGraphMetadata.CUSTOM_METADATA):
            if custom.text(CustomMetadata.NAME) == "DETECTOR_METADATA":
                recipe |= _anchor_recipe(Node.root(custom.array(CustomMetadata.DATA, "u1").tobytes()))
        return recipe

    def _preprocessing(self, unit: Node) -> Recipe:
        kind = unit.number(ProcessUnit.OPTIONS_TYPE, "u1")
        options = unit.child(ProcessUnit.OPTIONS)
        if options and kind == ProcessUnitOptions.NORMALIZATION_OPTIONS:
            mean = tuple(options.array(NormalizationOptions.MEAN, "<f4").tolist())
            std = tuple(options.array(NormalizationOptions.STD, "<f4").tolist())
            return Recipe(picture=PictureRecipe(mean=mean or None, std=std or None))
        if options and kind == ProcessUnitOptions.REGEX_TOKENIZER_OPTIONS:
            vocab = read_vocab(self._packed(options.child_at(RegexTokenizerOptions.VOCAB_FILE, index=0)))
            return vocab | Recipe(text=TextRecipe(delimiter=options.text(RegexTokenizerOptions.DELIM_REGEX_PATTERN)))
        if options and kind == ProcessUnitOptions.BERT_TOKENIZER_OPTIONS:
            vocab = read_vocab(self._packed(options.child_at(BertTokenizerOptions.VOCAB_FILE, index=0)))
            return vocab | Recipe(text=TextRecipe(wordpiece=WordPieceRules()))
        if kind == ProcessUnitOptions.SENTENCE_PIECE_TOKENIZER_OPTIONS:
            return Recipe(text=TextRecipe(foreign_tokenizer="SentencePiece"))
        return Recipe()

    def _postprocessing(self, tensor: Node) -> Recipe:
        files: dict[int, Node] = {}
        for file in tensor.children(TensorMetadata.ASSOCIATED_FILES):
            # Of several files of one type, the first is the default and the rest are translations.
            files.setdefault(file.number(AssociatedFile.TYPE, "u1"), file)
        labels = files.get(AssociatedFileType.TENSOR_AXIS_LABELS) or files.get(AssociatedFileType.TENSOR_VALUE_LABELS)
        sigmoids = files.get(AssociatedFileType.TENSOR_AXIS_SCORE_CALIBRATION)

        recipe = Recipe(boxes=BoxRecipe(box_layout=_box_layout(tensor)))
        if labels:
            recipe |= Recipe(labels=parse_labels(self._packed(labels)))
        for unit in tensor.children(TensorMetadata.PROCESS_UNITS):
            kind = unit.number(ProcessUnit.OPTIONS_TYPE, "u1")
            options = unit.child(ProcessUnit.OPTIONS)
            if options and kind == ProcessUnitOptions.SCORE_THRESHOLDING_OPTIONS:
                threshold = options.number(ScoreThresholdingOptions.GLOBAL_SCORE_THRESHOLD, "<f4")
                recipe |= Recipe(defaults={"score_threshold": threshold})
            if options and kind == ProcessUnitOptions.SCORE_CALIBRATION_OPTIONS and sigmoids:
                recipe |= Recipe(scores=ScoreRecipe(calibration=_calibration(options, self._packed(sigmoids))))
        return recipe

    def _output_order(self) -> tuple[int, ...] | None:
        """Return which outputs are a detector's boxes, classes, scores and count, if their names tell."""
        names = [tensor.text(TensorMetadata.NAME).lower() for tensor in self._outputs]
        order: list[int] = []
        for prefixes in _DETECTOR_OUTPUT_PREFIXES:
            order.extend(index for index, name in enumerate(names) if name.startswith(prefixes))
        return tuple(order) if sorted(order) == [0, 1, 2, 3] else None

    def _packed(self, file: Node) -> bytes:
        return packed_file(self._data, file.text(AssociatedFile.NAME))


def packed_file(data: FileContent, name: str) -> bytes:
    """Return a file from the zip archive that follows the flatbuffer."""
    with ZipFile(as_file(data)) as archive:
        # Other methods expand all at once, so the limit below would come too late.
        if archive.getinfo(name).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ValueError(f"{name} is compressed in an unusual way")
        with archive.open(name) as packed:
            content = packed.read(_MAX_PACKED_BYTES + 1)
    if len(content) > _MAX_PACKED_BYTES:
        raise ModelError(f"its packed file {name} is over {_MAX_PACKED_MEGABYTES} MB.")
    return content


def _properties(tensor: Node, kind: int) -> Node | None:
    content = tensor.child(TensorMetadata.CONTENT)
    if content is None or content.number(Content.CONTENT_PROPERTIES_TYPE, "u1") != kind:
        return None
    return content.child(Content.CONTENT_PROPERTIES)


def _sound_recipe(tensor: Node) -> Recipe:
    audio = _properties(tensor, ContentProperties.AUDIO_PROPERTIES)
    if audio is None:
        return Recipe()
    rate, channels = (audio.number(field, "<u4") for field in (AudioProperties.SAMPLE_RATE, AudioProperties.CHANNELS))
    return Recipe(sound=SoundRecipe(model_rate=int(rate) or None, channel_count=int(channels) or None))


def _box_layout(tensor: Node) -> BoxLayout | None:
    box = _properties(tensor, ContentProperties.BOUNDING_BOX_PROPERTIES)
    if box is None:
        return None
    order = tuple(box.array(BoundingBoxProperties.INDEX, "<u4").tolist()) or (0, 1, 2, 3)
    if sorted(order) != [0, 1, 2, 3]:
        raise ValueError(f"{order} is not an order of a box's four numbers")
    kind: Final = _BOX_KINDS[box.number(BoundingBoxProperties.TYPE, "u1")]
    in_pixels = box.number(BoundingBoxProperties.COORDINATE_TYPE, "u1") == CoordinateType.PIXEL
    return BoxLayout(kind, order, in_pixels=in_pixels)


def _calibration(options: Node, table: bytes) -> Calibration:
    """Read a table with a line for each class: its scale, slope, offset and, optionally, its least score."""
    lines = table.decode("utf-8-sig").splitlines()
    sigmoids = np.full((len(lines), 4), np.nan)
    for row, line in zip(sigmoids, lines, strict=True):
        if line.strip():
            numbers = [float(cell) for cell in line.split(",")]
            if len(numbers) < 4:
                numbers.append(-np.inf)
            row[:] = numbers[:4]
    transform: Final = _TRANSFORMS[options.number(ScoreCalibrationOptions.SCORE_TRANSFORMATION, "u1")]
    return Calibration(transform, options.number(ScoreCalibrationOptions.DEFAULT_SCORE, "<f4"), sigmoids)


def _anchor_recipe(detector: Node) -> Recipe:
    """Read the metadata that MediaPipe adds for a detector that leaves the decoding of its boxes to the caller."""
    ssd = detector.child(ObjectDetectorOptions.SSD_ANCHORS_OPTIONS)
    decoding = detector.child(ObjectDetectorOptions.TENSORS_DECODING_OPTIONS)
    if ssd is None or decoding is None:
        return Recipe()
    fixed_anchors = ssd.child(SsdAnchorsOptions.FIXED_ANCHORS_SCHEMA)
    if fixed_anchors is None:
        return Recipe()
    box_fields = (FixedAnchor.X_CENTER, FixedAnchor.Y_CENTER, FixedAnchor.WIDTH, FixedAnchor.HEIGHT)
    scale_fields = (
        TensorsDecodingOptions.X_SCALE,
        TensorsDecodingOptions.Y_SCALE,
        TensorsDecodingOptions.W_SCALE,
        TensorsDecodingOptions.H_SCALE,
    )
    anchors = Anchors(
        boxes=fixed_anchors.float_columns(FixedAnchorsSchema.ANCHORS, box_fields),
        scale=tuple(decoding.number(field, "<f4") for field in scale_fields),
        order=(1, 0, 3, 2),  # A row of the output is y, x, height and width.
        log_sizes=bool(decoding.number(TensorsDecodingOptions.APPLY_EXPONENTIAL_ON_BOX_SIZE, "u1")),
    )
    activation: Final = "sigmoid" if decoding.number(TensorsDecodingOptions.SIGMOID_SCORE, "u1") else "none"
    return Recipe(
        boxes=BoxRecipe(box_format="anchors", anchors=anchors),
        scores=ScoreRecipe(activation=activation),
        defaults={"iou_threshold": 0.3, "score_threshold": 0.3},
    )
