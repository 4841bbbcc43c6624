"""`tasklib vendor` on a folder that is in use: it loses nothing of the user's, and leaves no half of a site."""

import shutil
from pathlib import Path

import pytest

from tasklib import InputError
from tasklib.cli import main
from tasklib.vendoring.selection import select
from tools.harness.downloads import BUILD

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder, cache = tmp_path_factory.mktemp("written"), tmp_path_factory.mktemp("cache")
    (cache / "tools").symlink_to(BUILD / "cache/tools")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TASKLIB_CACHE", str(cache))
        assert main(["vendor", str(folder), "--cdn"]) == 0
    return folder


@pytest.fixture
def folder(written, tmp_path, cache):
    (cache / "tools").symlink_to(BUILD / "cache/tools")
    return shutil.copytree(written, tmp_path / "site")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_file_of_the_users_or_one_that_they_changed_is_never_replaced(folder, capsys):
    for name in ("index.html", "package.json"):
        (folder / name).write_text("mine")
    before = contents(folder)
    assert main(["vendor", str(folder), "--cdn", "--playground"]) == 1
    assert "holds index.html and package.json, which tasklib did not write" in capsys.readouterr().err
    assert contents(folder) == before


@pytest.mark.parametrize(("owner", "step"), [(shutil, "copyfile"), (Path, "rename")])
def test_a_failure_leaves_the_site_as_it_was(folder, monkeypatch, owner, step):
    real, failures = getattr(owner, step), [OSError(28, "No space left on device")]

    def failing_once(source, target, **more):
        if failures and Path(target).is_relative_to(folder) and Path(target).name == "tasklib.js":
            raise failures.pop()
        return real(source, target, **more)

    before = contents(folder)
    monkeypatch.setattr(owner, step, failing_once)
    assert main(["vendor", str(folder), "--cdn", "--playground"]) == 1
    assert contents(folder) == before


def test_the_folder_keeps_its_mode(folder):
    folder.chmod(0o2750)
    assert main(["vendor", str(folder), "--cdn"]) == 0
    assert folder.stat().st_mode & 0o7777 == 0o2750


def test_a_name_in_several_tasks_is_enough_where_they_share_its_files():
    assert select(["BlazePose"]) == select(["PoseLandmarks.BlazePose.TFLite"])
    with pytest.raises(InputError, match="'DistilBert' is in several tasks"):
        select(["DistilBert"])


def test_a_file_that_static_hosts_refuse_gets_a_warning(folder, capsys):
    assert main(["vendor", str(folder), "ONNX"]) == 0
    [warning] = [line for line in capsys.readouterr().err.splitlines() if line.startswith("Warning")]
    assert "ort-wasm-simd-threaded.asyncify.wasm is 27.4 MiB" in warning
