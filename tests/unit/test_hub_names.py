"""Hugging Face's names for our tasks."""

import pytest

import tasklib
from tasklib.cli import main
from tasklib.core.hub_names import OUR_TASK_NAMES


@pytest.mark.parametrize("name", ["text-classification", "TEXT_CLASSIFICATION"])
async def test_such_a_name_gets_a_suggestion(name):
    with pytest.raises(tasklib.InputError, match=r"is not a task\. Did you mean `nl-classification`\?"):
        await tasklib.load(name)


def test_each_suggestion_is_a_task():
    assert set(OUR_TASK_NAMES.values()) - set(tasklib.Task) == set()


def test_the_command_line_suggests_it_too(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["run", "text-classification", "fine"])
    assert "Did you mean `nl-classification`?" in capsys.readouterr().err
