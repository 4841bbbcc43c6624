"""What the command line writes replaces no input and nobody's work, and is whole."""

import csv
import io
import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av
import pytest
from PIL import Image

from tasklib.core.writing import whole_file
from tests.native.test_cli import run, write_lookup_model
from tests.support import ffmpeg, goldens
from tests.support.pictures import ASTRONAUT
from tests.support.videos import face_at, write_video
from tools.harness.downloads import DIST

FACES = ("run", "object-detection", "--model", "BlazeFace")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.png", "b.png", "c.png"):
        shutil.copyfile(ASTRONAUT, name)
    for name in ("a.wav", "b.wav", "c.wav", "x.csv"):
        Path(name).write_text("cat\ndog\n")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize(
    "words",
    [
        "speech-recognition --srt a.wav b.wav",
        "speech-recognition --srt a.wav b.wav c.wav",
        "speech-recognition a.wav --srt new.txt --vtt new.txt",
        "object-detection --draw a.png b.png",
        "object-detection --draw a.png b.png c.png",
        "nl-classification text --csv x.csv",
        "nl-classification text --labels x.csv --csv x.csv --force",
        "image-segmentation a.png --background b.png --draw b.png --force",
    ],
)
def test_no_file_is_lost(folder, words):
    before = contents(folder)
    assert run("run", *words.split()).returncode == 2
    assert contents(folder) == before


def test_standard_input_is_an_input_too():
    with Path("x.csv").open() as file:
        command = [sys.executable, "-m", "tasklib", "run", "nl-classification", "--csv", "x.csv", "--force"]
        done = subprocess.run(command, stdin=file, capture_output=True)
    assert b"would overwrite the input x.csv" in done.stderr


def test_its_own_output_is_replaced_until_someone_edits_it():
    command = (*FACES, "a.png", "--csv", "out.csv")
    assert [run(*command).returncode for _ in range(2)] == [0, 0]
    Path("out.csv").write_text(Path("out.csv").read_text("utf-8") + "my notes", "utf-8")
    assert b"--force" in run(*command).stderr
    assert run(*command, "--force").returncode == 0
    assert b"my notes" not in Path("out.csv").read_bytes()


def test_a_link_is_followed_and_the_mode_is_kept():
    Path("b.png").chmod(0o600)
    Path("link.png").symlink_to("b.png")
    assert run(*FACES, "a.png", "--draw", "link.png", "--force").returncode == 0
    assert Path("link.png").is_symlink()
    assert Path("b.png").read_bytes() != ASTRONAUT.read_bytes()
    assert stat.S_IMODE(Path("b.png").stat().st_mode) == 0o600


def test_pipes():
    os.mkfifo("pipe.mp4")
    with ThreadPoolExecutor() as pool:
        piped = pool.submit(Path("pipe.mp4").read_bytes)
        done = run(
            *FACES, write_video(Path("in.mp4"), [face_at(100)] * 3), "--draw", "pipe.mp4", "--csv", "/dev/stdout"
        )
    assert done.stdout.count(b"face") == 3
    assert len(list(av.open(io.BytesIO(piped.result())).decode(video=0))) == 3


def test_a_failed_write_leaves_the_old_file(folder):
    before = contents(folder)

    def write():
        with whole_file(Path("a.png")) as file:
            file.write(b"half")
            raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        write()
    assert contents(folder) == before


def test_sigterm_leaves_the_old_files(folder):
    write_video(Path("in.mp4"), [face_at(100)] * 300)
    Path("out.mp4").write_text("old")
    before = contents(folder)
    command = [sys.executable, "-m", "tasklib", *FACES, "in.mp4", "--draw", "out.mp4", "--csv", "x.csv", "--force"]
    with subprocess.Popen(command, env=os.environ | {"TASKLIB_CDN": str(DIST / "npm")}) as process:
        while process.poll() is None and not any(folder.glob(".out.mp4*")):
            time.sleep(0.01)
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert contents(folder) == before


def test_a_mixed_folder_runs_what_it_can_and_names_the_rest(folder):
    (mixed := folder / "mixed").mkdir()
    shutil.copyfile(ASTRONAUT, mixed / "a.png")
    Image.fromarray(face_at(100)).save(mixed / "b.gif", save_all=True, append_images=[Image.fromarray(face_at(200))])
    for name in ("c.mpg", "d.mts", "e.wmv"):
        ffmpeg.ffmpeg("-loop", 1, "-i", ASTRONAUT, "-frames:v", 3, mixed / name)
    (mixed / "f.HEIC").write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")
    (mixed / "notes.txt").touch()
    done = run(*FACES, mixed, "--json", "--draw", "out.png")
    *found, failed = map(json.loads, done.stdout.splitlines())
    assert "".join(Path(line["input"]).stem for line in found) == "abbcccdddeee"
    assert "HEIC" in failed["error"]["message"]
    assert b"notes.txt" in done.stderr
    assert done.returncode == 1
    assert sorted(path.suffix for path in folder.glob("out-*")) == [*[".mp4"] * 4, ".png"]


def test_a_table_has_every_class_and_no_escape_codes(data):
    table = run("run", "image-classification", "a.png", "--model", data / goldens.MOBILENET, "--csv").stdout
    assert len(list(csv.DictReader(io.StringIO(table.decode())))) == 1001
    assert (
        b"\x1b"
        not in run("run", "nl-classification", "good \x1b[2J", "--model", data / goldens.REVIEWS, "--csv").stdout
    )


@pytest.fixture
def index(folder):
    vector_of = {"[PAD]": (0, 0), "[UNK]": (1, 1), "[CLS]": (1, 0), "[SEP]": (0, 0), "open": (3, 0), "shut": (0, 4)}
    write_lookup_model(folder, "last_hidden_state", vector_of)
    flags = ("--model", "model.onnx", "--vocab", "vocab.txt", "--pooling", "mean")
    return lambda *words, **keywords: run("index", "text-embedding", "my.index", *words, *flags, **keywords)


def test_commands_that_add_at_once_lose_nothing_and_keep_the_mode(index):
    index("add", "open")
    Path("my.index").chmod(0o600)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(index, ["add"] * 6, ["shut"] * 6))
    assert len(json.loads(index("search", "open", "--json").stdout)["matches"]) == 7
    assert stat.S_IMODE(Path("my.index").stat().st_mode) == 0o600


def test_a_blank_row_is_left_out(index):
    done = index("add", stdin=b"open\n\n \nshut\n")
    assert done.returncode == 0
    assert done.stdout == b"Added 2. The index holds 2.\n"


def test_items_are_searched_by_label_and_removed_by_name(index):
    index("add", "open", "--label", "door")
    index("add", "shut", "--label", "lid", "--name", "jar")
    [match] = json.loads(index("search", "open", "--label", "lid", "--json").stdout)["matches"]
    assert match["name"] == "jar"
    assert index("remove", "--name", "jar").stdout == b"Removed 1. The index holds 1.\n"
