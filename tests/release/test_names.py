"""A program that was written against the release keeps working: its names, parameters, flags and exit codes."""

import re
from importlib import import_module

import pytest

import tasklib
from tasklib.cli import main
from tests.support import surface
from tools.harness.release import run_released

EXPORTS = """
    Answer AnswerResult AudioClassification AudioClassificationResult AudioSegment BackendError BoundingBox CachedFile
    Category ClassificationResult Color DetectedObject DetectionResult DownloadError Drawing EmbeddingResult Entity
    EntityRecognition EntityResult Entry FaceLandmarks Frame HandLandmarks ImageClassification ImageEmbedding
    ImageSegmentation Index InputError InstanceSegmentation InstanceSegmentationResult LandmarkObject LandmarkResult
    Mask Match Model ModelError NLClassification ObjectDetection Outputs PictureSize PoseLandmarks Progress Quantization
    QuestionAndAnswer Result Runtime SearchResult SegmentationResult SegmentedObject Sentiment SentimentDetection
    SentimentResult Session Signature SpeechRecognition SpeechResult SpeechSegment SuperResolution SuperResolutionResult
    Task TasklibError TensorSpec TextEmbedding clear_cache configure dependency_packages draw list_cache list_models
    load load_tensor open_session
"""
ENGINE_OPTIONS = "model file sha256 backend on_progress timeout num_threads version headers encoding"
PICTURE_OPTIONS = "labels mean std size resize channels activation"
CHOICE_OPTIONS = "max_results score_threshold allowlist denylist"
TASK_OPTIONS = {
    "image-classification": f"{PICTURE_OPTIONS} {CHOICE_OPTIONS}",
    "object-detection": f"{PICTURE_OPTIONS} {CHOICE_OPTIONS} box_format iou_threshold",
    "image-segmentation": f"{PICTURE_OPTIONS} legend colormap mask_size confidence",
    "super-resolution": "mean std channels tile_size refine",
    "nl-classification": f"labels vocab activation {CHOICE_OPTIONS}",
    "sentiment-detection": "labels vocab activation threshold toxicity_labels",
    "question-and-answer": "vocab max_results score_threshold",
}


@pytest.fixture(scope="module")
def released():
    return set(run_released(surface.__file__).splitlines())


@pytest.fixture(scope="module")
def current():
    return {*surface.package_facts(), *surface.command_facts()}


def test_the_exports_change_only_on_purpose():
    assert sorted(tasklib.__all__) == EXPORTS.split()


def test_all_that_the_release_offered_is_still_there(released, current):
    assert len(released) > 400
    lost = [fact for fact in released - current if not re.match(r"required: |\w+ can be imported", fact)]
    assert sorted(lost) == []


def test_nothing_more_is_required_of_a_caller(released, current):
    names = {fact.split()[0] for fact in released}
    added = [fact for fact in current - released if fact.startswith("required: ") and fact.split()[1] in names]
    assert sorted(added) == []


def test_each_name_can_still_be_imported_from_its_module(released):
    homes = re.findall(r"^(\w+) can be imported from (.*)$", "\n".join(released), re.MULTILINE)
    assert len(homes) == 44
    for name, module in homes:
        assert getattr(import_module(module), name) is getattr(tasklib, name)


@pytest.mark.parametrize("task", TASK_OPTIONS)
async def test_load_knows_the_released_options(task):
    options = dict.fromkeys(f"{ENGINE_OPTIONS} {TASK_OPTIONS[task]}".split()) | {"model": "absent.onnx"}
    with pytest.raises(tasklib.DownloadError, match="absent.onnx"):  # An unknown option would be an InputError.
        await tasklib.load(task, **options)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["list"], 0),
        (["list", "juggling"], 1),
        (["inspect", "absent.onnx"], 3),
        (["inspect", __file__], 4),
        (["run", "super-resolution", "a.png"], 5),
    ],
)
def test_exit_codes(arguments, code):
    assert main(arguments) == code


def test_the_exit_code_of_wrong_usage():
    with pytest.raises(SystemExit, match="2"):
        main(["run", "juggling"])
