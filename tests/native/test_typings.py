"""What TypeScript says of a mistake in a call."""

import shutil
import subprocess

import pytest

from tasklib.vendoring.typings import typings
from tests.support.programs import PROGRAMS
from tools.harness.downloads import ROOT


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typings")
    (folder / "tasklib.d.mts").write_text(typings())
    shutil.copy(PROGRAMS / "mistyped.mts", folder)
    flags = ["--noEmit", "--strict", "--target", "es2022", "--module", "preserve"]
    command = [ROOT / "node_modules/.bin/tsc", *flags, "mistyped.mts"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout.split("mistyped.mts(")[1:]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (4, "Did you mean to write 'maxResults'?"),
        (5, "Did you mean to write 'scoreThreshold'?"),
        (6, '"webgll"'),
        (7, "Type 'string' is not assignable to type 'number'"),
        (8, "Did you mean to write 'maxResults'?"),
        (9, '"object-detektion"'),
    ],
)
def test_the_error_is_about_the_mistake(errors, line, complaint):
    [error] = [error for error in errors if error.startswith(f"{line},")]
    assert complaint in error


def test_a_right_call_has_no_error(errors):
    assert [error for error in errors if int(error.partition(",")[0]) > 9] == []
