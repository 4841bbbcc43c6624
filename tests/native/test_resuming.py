"""A large job that is killed, goes on, and spreads over processes. The oracle is the same job run in one go."""

import csv
import os
import pty
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

from tasklib.cli import main
from tests.native.test_cli import run
from tests.support import goldens
from tests.support.videos import face_at, write_video
from tools.harness.downloads import DIST

FACES = ("run", "object-detection", "--model", "BlazeFace", "--num-threads", "1")
TABLE, JOURNAL = Path("out.csv"), Path(".out.csv.journal")
RESUME = ("--csv", "out.csv", "--resume")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Its table gets more columns twice, and has an error and a name of two lines."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TASKLIB_CDN", str(DIST / "npm"))
    Path("in").mkdir()
    Image.fromarray(face_at()).save('in/a "none",\nhere.png')
    Path("in/b.png").write_text("no picture")
    Image.fromarray(face_at(0, 300)).save("in/c é.png")
    write_video(Path("in/d.mp4"), [face_at(100)] * 3)
    Image.fromarray(face_at(100)).save("in/e.png")
    return tmp_path


def in_one_go(*arguments):
    main([*arguments, "--csv", "whole.csv"])
    return Path("whole.csv").read_bytes()


@pytest.fixture
def many(folder):
    for number in range(300):
        os.link("in/c é.png", f"in/f{number:03}.png")
    return in_one_go(*FACES, "in")


def started(*arguments, **keywords):
    return subprocess.Popen([sys.executable, "-m", "tasklib", *arguments], stderr=subprocess.PIPE, **keywords)


def wait_for_size(process, size):
    while process.poll() is None and not (TABLE.exists() and TABLE.stat().st_size >= size):
        time.sleep(0.001)


def test_a_file_has_the_rows_that_are_printed(capfdbinary):
    whole = in_one_go(*FACES, "in")
    main([*FACES, "in", "--csv"])
    assert whole == b"\xef\xbb\xbf" + capfdbinary.readouterr().out
    with Path("whole.csv").open(encoding="utf-8-sig", newline="") as file:
        found = [(Path(row["input"]).name[0], row["class_name"], row["track_id"]) for row in csv.DictReader(file)]
    assert found == [
        ("a", "", ""),
        ("b", "", ""),
        *[("c", "face", "")] * 2,
        *[("d", "face", "1")] * 3,
        ("e", "face", ""),
    ]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_no_input_is_lost_or_repeated_after_sigkill(many, jobs):
    for size in (1, len(many) // 4, len(many) // 2):
        with started(*FACES, "in", *RESUME, "--jobs", jobs) as process:
            wait_for_size(process, size)
            process.kill()
            process.communicate(timeout=30)  # The pipe ends only once the other processes have too.
        assert size <= TABLE.stat().st_size < len(many)
    assert run(*FACES, "in", *RESUME, "--jobs", jobs).returncode == 1
    assert TABLE.read_bytes() == many


def test_a_kill_may_come_at_any_byte():
    whole = in_one_go(*FACES, "in")
    journal = Path(".whole.csv.journal").read_bytes()
    for length in [1, 2, 20, len(whole) - 1, *random.Random(0).sample(range(len(whole)), 25)]:
        TABLE.write_bytes(whole[:length])
        JOURNAL.write_bytes(journal + b"[3, 12")
        main([*FACES, "in", *RESUME])
        assert TABLE.read_bytes() == whole, length


def test_texts_that_repeat_are_counted(data, capsys):
    reviews = ("run", "nl-classification", "--model", str(data / goldens.REVIEWS))
    main([*reviews, "good", "=bad", *RESUME])
    main([*reviews, "good", "=bad", "good", "=bad", *RESUME])
    assert "2 of the 4 inputs are done already" in capsys.readouterr().err
    assert TABLE.read_bytes() == in_one_go(*reviews, "good", "=bad", "good", "=bad")


def test_new_files_are_added_from_another_folder(folder, monkeypatch):
    main([*FACES, "in", *RESUME])
    before = TABLE.read_bytes()
    shutil.copy("in/e.png", "in/0.png")
    monkeypatch.chdir("in")
    main([*FACES, ".", "--csv", "../out.csv", "--resume"])
    assert re.fullmatch(rb"0\.png,face,.*\r\n", (folder / TABLE).read_bytes().removeprefix(before))


def refusal(capsys, *arguments):
    before = TABLE.read_bytes()
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert TABLE.read_bytes() == before
    return capsys.readouterr().err


@pytest.mark.parametrize("other", [("run", "face-landmarks"), (*FACES, "--tiles"), (*FACES, "--tiles", "--force")])
def test_another_task_or_option_is_refused(capsys, other):
    main([*FACES, "in/e.png", *RESUME])
    assert "another task or model" in refusal(capsys, *other, "in", *RESUME)


def test_another_model_of_the_same_name_is_refused(data, capsys):
    command = ["run", "nl-classification", "--model", "model.tflite", "good", *RESUME]
    one, other = data.glob("models/test_model_nl_classifier_with_*")
    shutil.copyfile(one, "model.tflite")
    main(command)
    shutil.copyfile(other, "model.tflite")
    assert "another task or model" in refusal(capsys, *command)


def test_somebody_elses_table_is_refused(capsys):
    TABLE.write_text("input,error\r\nin/e.png,\r\n")
    assert "journal" in refusal(capsys, *FACES, "in", *RESUME)


@pytest.mark.parametrize(
    "edit", [lambda it: it + b"my notes", lambda it: it.replace(b"face", b"Ada", 1), lambda it: it.replace(b"\r", b"")]
)
def test_an_edit_is_lost_only_by_force(capsys, edit):
    main([*FACES, "in", *RESUME])
    whole = TABLE.read_bytes()
    TABLE.write_bytes(edit(whole))
    assert "edited" in refusal(capsys, *FACES, "in", *RESUME)
    main([*FACES, "in", *RESUME, "--force"])
    assert TABLE.read_bytes() == whole


def test_an_unfinished_table_is_safe_from_other_commands(many, capsys):
    with started(*FACES, "in", *RESUME) as process:
        wait_for_size(process, 1000)
        process.send_signal(signal.SIGSTOP)
        status = main([*FACES, "in", *RESUME])
        process.kill()
    assert status == 1
    assert "Another command is writing" in capsys.readouterr().err
    assert "--resume" in refusal(capsys, *FACES, "in", "--csv", "out.csv")


def test_ctrl_c_stops_every_process_and_leaves_no_draft(many, folder):
    # A shell's background job ignores SIGINT, and the command would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with started(*FACES, "in", *RESUME, "--jobs", "2", "--draw", "out.png", start_new_session=True) as process:
        wait_for_size(process, 3000)
        os.killpg(process.pid, signal.SIGINT)
        _, complaints = process.communicate(timeout=30)
    assert process.returncode == 130
    assert b"Traceback" not in complaints
    assert list(folder.glob(".*.part")) == []


def test_processes_keep_the_order_and_show_the_time_left():
    ours, theirs = pty.openpty()
    assert run(*FACES, "in", "--json", "--jobs", "3", stderr=theirs).stdout == run(*FACES, "in", "--json").stdout
    assert re.search(rb"60% 3 of 5 done, 0:00:\d\d left", os.read(ours, 1 << 16))


@pytest.mark.parametrize("flags", ["--resume", "--resume --csv", "--jobs 0", "--jobs 2 --draw /dev/stdout"])
def test_wrong_usage(flags):
    with pytest.raises(SystemExit, match="2"):
        main([*FACES, "in", *flags.split()])
