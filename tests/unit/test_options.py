"""The one table of options, and all that is made from it."""

import argparse

import pytest

import tasklib
from tasklib.cli.flags import add_flags, given_options
from tasklib.loading.engines import engine_option_names
from tasklib.options import LOAD_OPTIONS, PREDICT_OPTIONS, check_options
from tasklib.tasks import pipeline_class


def test_each_row_is_taken_somewhere_and_all_that_is_taken_has_a_row():
    pipelines = list(map(pipeline_class, tasklib.Task))
    of_predict = {name for pipeline in pipelines for name in pipeline.DEFAULTS}
    of_recipes = {name for pipeline in pipelines for name in pipeline.LOAD_OPTIONS}
    of_variants = {name for entry in tasklib.list_models() for name in entry._choices()}
    assert set(PREDICT_OPTIONS) == {*of_predict, "bgr"}  # The model itself takes that one.
    assert set(LOAD_OPTIONS) == {*of_predict, *of_recipes, *of_variants, *engine_option_names(None)}


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("--backend cpu --legend present --scale 4", {"backend": "cpu", "legend": "present", "scale": 4}),
        ("--confidence", {"confidence": True}),
        ("--confidence cat,dog", {"confidence": ("cat", "dog")}),
        ("--colormap 0,0,0 --colormap 255,0,9", {"colormap": ((0, 0, 0), (255, 0, 9))}),
        ("--toxicity-labels insult --encoding json", {"toxicity_labels": ("insult",), "encoding": "json"}),
        ("--base pascal --quantization-bytes 2", {"base": "pascal", "quantization_bytes": 2}),
        ("--no-refine --size 4x3 --mean 1,2,3", {"refine": False, "size": (4, 3), "mean": (1, 2, 3)}),
        ("--labels a,b --headers X-Key:1", {"labels": ["a", "b"], "headers": {"X-Key": "1"}}),
    ],
)
def test_flags_become_options(words, options):
    add_flags(parser := argparse.ArgumentParser())
    given = given_options(parser.parse_args(words.split()))
    assert check_options(given, LOAD_OPTIONS, "load", LOAD_OPTIONS) == options
