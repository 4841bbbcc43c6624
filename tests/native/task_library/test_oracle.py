"""tasklib beside the original TFLite Task Library, on metadata that its own writer makes."""

import hashlib
import json

import numpy as np
import pytest
from PIL import Image
from tensorflow_lite_support.metadata.python.metadata_writers import metadata_writer
from tflite_support import flatbuffers, metadata
from tflite_support import metadata_schema_py_generated as schema
from tflite_support.metadata_writers import image_classifier, metadata_info
from tflite_support.task import core, processor, text, vision

import tasklib
from tests.support import goldens
from tests.support.goldens import REVIEWS, SSD
from tests.support.tiny_tflite import tflite


def test_this_run_is_on_the_old_stack():
    import tflite_runtime

    assert tflite_runtime.__version__[:4] == "2.14"
    assert np.__version__[:4] == "1.26"


@pytest.mark.parametrize(
    "review",
    [
        "GREAT Great great",
        "don't, won’t; 'tis",
        "naïve café — très bon 😀 素晴らしい good",
        "under_score 10/10\r\n\tawful nonbreaking",
        "fine " * 255,
    ],
)
async def test_regex_tokenizer(data, review):
    expected = text.NLClassifier.create_from_file(str(data / REVIEWS)).classify(review).classifications[0]
    result = await (await tasklib.load("nl-classification", data / REVIEWS, lowercase=False)).predict(review)
    assert {found.class_name: found.score for found in result.classes} == pytest.approx(
        {found.category_name: found.score for found in expected.categories}, abs=goldens.TEXT_SCORE
    )


def photo(data, name, side):
    """At the model's own size, so that no resampler has a say."""
    return np.array(Image.open(data / "images" / name).resize((side, side)))


@pytest.mark.parametrize("transform", ["IDENTITY", "LOG", "INVERSE_LOGISTIC"])
async def test_score_calibration_and_normalisation_by_channel(data, tmp_path, transform):
    random = np.random.default_rng(7)
    rows = [f"{random.uniform(0.5, 1)},{random.uniform(0.5, 2)},{random.normal()}" for _ in range(1001)]
    rows = ["" if i % 5 == 1 else f"{row},0.001" if i % 5 == 2 else row for i, row in enumerate(rows)]
    (table := tmp_path / "calibration.csv").write_text("\n".join(rows))
    (labels := tmp_path / "labels.txt").write_text("\n".join(f"class{i}" for i in range(1001)))
    calibration = metadata_info.ScoreCalibrationMd(
        getattr(schema.ScoreTransformationType, transform), 0.125, str(table)
    )
    bare = (data / "models/mobilenet_v1_0.25_224_1_default_1.tflite").read_bytes()
    writer = image_classifier.MetadataWriter.create_for_inference(
        bytearray(bare), [120, 110, 100], [130, 120, 140], [str(labels)], calibration
    )
    (path := tmp_path / "model.tflite").write_bytes(writer.populate())
    pixels = photo(data, "burger.jpg", 224)

    expected = vision.ImageClassifier.create_from_file(str(path)).classify(vision.TensorImage.create_from_array(pixels))
    result = await (await tasklib.load("image-classification", path)).predict(pixels)

    assert {found.class_name: found.score for found in result.classes} == pytest.approx(
        {found.category_name: found.score for found in expected.classifications[0].categories}, abs=1e-4
    )


async def test_box_order(data, tmp_path):
    """The same network, described as giving its numbers in another order."""
    displayer = metadata.MetadataDisplayer.with_model_file(str(data / SSD))
    described = schema.ModelMetadataT.InitFromObj(
        schema.ModelMetadata.GetRootAsModelMetadata(displayer.get_metadata_buffer(), 0)
    )
    described.subgraphMetadata[0].outputTensorMetadata[0].content.contentProperties.index = [0, 1, 2, 3]
    builder = flatbuffers.Builder(0)
    builder.Finish(described.Pack(builder), metadata.MetadataPopulator.METADATA_FILE_IDENTIFIER)
    populator = metadata.MetadataPopulator.with_model_buffer((data / SSD).read_bytes())
    populator.load_metadata_buffer(builder.Output())
    populator.populate()
    (path := tmp_path / "model.tflite").write_bytes(populator.get_model_buffer())
    assert "[0, 1, 2, 3]" in json.dumps(
        json.loads(metadata.MetadataDisplayer.with_model_file(str(path)).get_metadata_json())
    )
    pixels = photo(data, "cats_and_dogs.jpg", 300)

    options = vision.ObjectDetectorOptions(core.BaseOptions(str(path)), processor.DetectionOptions(max_results=2))
    expected = vision.ObjectDetector.create_from_options(options).detect(vision.TensorImage.create_from_array(pixels))
    result = await (await tasklib.load("object-detection", path)).predict(pixels, max_results=2)

    for found, wanted in zip(result.to_dict()["objects"], expected.detections, strict=True):
        assert found["className"] == wanted.categories[0].category_name
        assert goldens.iou(goldens.box_of(found), list(vars(wanted.bounding_box).values())) >= goldens.BOX_IOU


TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "good", "bad", "film", "##s", "!", "un", "##kind", "open", "shut", "?"]
BERT_INPUTS = ["segment_ids", "ids", "mask"]


def bert_metadata(path, model, outputs):
    (vocab := path / "vocab.txt").write_text("\n".join(TOKENS))
    inputs = metadata_info.BertInputTensorsMd(
        model, "ids", "mask", "segment_ids", tokenizer_md=metadata_info.BertTokenizerMd(str(vocab))
    )
    writer = metadata_writer.MetadataWriter.create_from_metadata(
        model,
        input_metadata=inputs.create_input_tesnor_metadata(),
        output_metadata=[output.create_metadata() for output in outputs],
        associated_files=[str(file) for file in path.glob("*.txt")],
        input_process_units=inputs.create_input_process_unit_metadata(),
    )
    (path / "model.tflite").write_bytes(writer.populate())
    return path / "model.tflite"


@pytest.mark.parametrize("review", ["Good films!", "an unkind, BAD film", "?"])
async def test_a_bert_classifier(tmp_path, publishers, review):
    table = np.random.default_rng(3).normal(size=(len(TOKENS) + 1, 2))
    tensors = [(name, "INT32", (1, 128), None) for name in (*BERT_INPUTS, "shifted")]
    tensors += [("table", "FP32", table.shape, table), ("vectors", "FP32", (1, 128, 2), None)]
    tensors += [("weights", "FP32", (1, 128), None), ("sum", "FP32", (1, 1, 2), None), ("to", "INT32", (2,), [1, 2])]
    tensors += [(name, "FP32", (1, 2), None) for name in ("logits", "probability")]
    operators = [
        ("ADD", ["ids", "segment_ids"], ["shifted"]),
        ("GATHER", ["table", "shifted"], ["vectors"]),
        ("CAST", ["mask"], ["weights"]),
        ("BATCH_MATMUL", ["weights", "vectors"], ["sum"]),
        ("RESHAPE", ["sum", "to"], ["logits"]),
        ("LOGISTIC", ["logits"], ["probability"]),
    ]
    (labels := tmp_path / "labels.txt").write_text("no\nyes")
    output = metadata_info.ClassificationTensorMd("probability", label_files=[metadata_info.LabelFileMd(str(labels))])
    path = bert_metadata(tmp_path, bytearray(tflite(tensors, operators, BERT_INPUTS, ["probability"])), [output])

    expected = text.BertNLClassifier.create_from_file(str(path)).classify(review).classifications[0]
    result = await (await tasklib.load("nl-classification", path)).predict(review)
    assert {found.class_name: found.score for found in result.classes} == pytest.approx(
        {found.category_name: found.score for found in expected.categories}, abs=goldens.TEXT_SCORE
    )
    publishers.routes["storage.googleapis.com/mediapipe-models/text_classifier/bert_classifier/"] = file = (
        path.read_bytes()
    )
    entry = await tasklib.SentimentDetection.MobileBert.TFLite.load(sha256=hashlib.sha256(file).hexdigest())
    yes = next(found.score for found in expected.categories if found.category_name == "yes")
    assert (await entry.predict(review)).sentiment_labels["positive"].probabilities[1] == pytest.approx(yes, abs=1e-4)


async def test_a_bert_answerer(tmp_path, publishers):
    """Only the metadata says which output is which."""
    tensors = [(name, "INT32", (1, 384), None) for name in (*BERT_INPUTS, "passage")]
    operators = [("MUL", ["ids", "segment_ids"], ["passage"])]
    for word in ("shut", "open"):
        tensors += [
            (word, "FP32", (1, 384), None),
            (f"{word}s", "FP32", (len(TOKENS),), [20 * (t == word) for t in TOKENS]),
        ]
        operators.append(("GATHER", [f"{word}s", "passage"], [word]))
    outputs = [metadata_info.TensorMd(name) for name in ("end_logits", "start_logits")]
    path = bert_metadata(tmp_path, bytearray(tflite(tensors, operators, BERT_INPUTS, ["shut", "open"])), outputs)
    question, context = "open shut?", "bad films Open good film shut good"

    expected = text.BertQuestionAnswerer.create_from_file(str(path)).answer(context, question).answers[0]
    publishers.routes["storage.googleapis.com/download.tensorflow.org/models/tflite/task_library/bert_qa/"] = (
        path.read_bytes()
    )
    result = await (await tasklib.QuestionAndAnswer.BertQA.TFLite.load()).predict(question, context)
    assert result.answers[0].text == expected.text == "Open good film shut"
