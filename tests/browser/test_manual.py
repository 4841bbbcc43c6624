"""The manual's examples, and those in examples/, as they are written."""

import ast
import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tasklib.cli import main
from tests.support import goldens, manual
from tests.support.entries import RUNS
from tests.support.pages import WAIT
from tests.support.programs import PROGRAMS
from tests.support.scripts import Scripts
from tools.harness.downloads import BUILD, DIST, ROOT
from tools.harness.exports import CHECKPOINTS, checkpoint
from tools.harness.loopback import jsdelivr_routes

scripts = Scripts(__file__)


OF_NPM_ALONE = ("README.md", "getting-started.md", "python.md", "javascript.md", "video.md")
"""The pages whose examples need no model from elsewhere."""
NUMBER = re.compile(r"(\d+(?:\.\d+)?)")


def pages():
    """The recipes have tests of their own."""
    for page in manual.PAGES:
        if page.name != "recipes.md" and re.search(r"```(python|js|sh\ntasklib)", page.read_text()):
            yield pytest.param(page, id=page.name, marks=[pytest.mark.heavy] * (page.name not in OF_NPM_ALONE))


@pytest.fixture
def clone(tmp_path, monkeypatch, publishers, cache):
    """The working folder has only what a reader's has."""
    (tmp_path / "dist").symlink_to(DIST)
    (tmp_path / "examples").mkdir()
    (cache / "tools").symlink_to(BUILD / "cache/tools")
    monkeypatch.chdir(tmp_path)


def serve_models(publishers):
    for run in RUNS:
        if not run.other_copy:
            run.serve(publishers)
    for name in ("resnet", "minilm"):
        publishers.routes[f"huggingface.co/{CHECKPOINTS[name]}/resolve/main/"] = checkpoint(name)


def check_output(printed, shown):
    """Numbers may differ a little between machines."""
    ours, theirs = (NUMBER.split(" ".join(text.split())) for text in (printed, shown))
    assert ours[::2] == theirs[::2], printed
    assert list(map(float, ours[1::2])) == pytest.approx(list(map(float, theirs[1::2])), abs=0.05, rel=0.05), printed


@pytest.mark.usefixtures("zero_shot", "speech")  # They download before the stand-in takes the hub's name.
@pytest.mark.parametrize("doc", list(pages()))
def test_examples_print_what_the_page_shows(request, clone, publishers, site, doc, capsys):
    if doc.name not in OF_NPM_ALONE:
        request.getfixturevalue("data")
        serve_models(publishers)
    scope = {}
    for code, shown in manual.examples(doc, "python"):
        with ThreadPoolExecutor() as pool:  # An example may run an event loop of its own.
            pool.submit(exec, code, scope).result()
        check_output(capsys.readouterr().out, shown)
    for commands, shown in manual.examples(doc, "sh"):
        for line in re.findall("(?m)^tasklib (?!serve|convert distilbert)(.*)", commands):
            assert main(shlex.split(line, comments=True)) == 0, line
        printed = capsys.readouterr().out
        if shown:
            check_output(printed, shown)
    for code, shown in manual.examples(doc, "js"):
        page = request.getfixturevalue("page")
        page.run(scripts.prepare)
        check_output(page.run(f"{code}return logged.join(' ');"), shown)


def test_troubleshooting_quotes_real_messages():
    files = [
        path for folder in ("tasklib", "web") for path in (ROOT / folder).rglob("*") if path.suffix in (".py", ".js")
    ]
    source = re.sub(r'"\s+f?"', "", "".join(path.read_text() for path in files))
    first_cells = re.findall(r"(?m)^\| (`.*?`) \|", (ROOT / "docs/troubleshooting.md").read_text())
    quoted = re.findall("`(.*?)`", " ".join(first_cells))
    assert len(quoted) > 30
    assert [words for words in quoted if words not in source] == []


def test_the_readmes_page(browser, site):
    site.routes["/readme.html"] = manual.blocks(ROOT / "README.md", "html")[0].encode()
    browser.open(f"{site.url}/readme.html").run(WAIT, text='"className":"face"')


@pytest.mark.parametrize("name", ["script-tag.html", "worker.html"])
def test_example_pages(browser, site, name):
    site.routes["/examples/"] = ROOT / "examples"
    browser.open(f"{site.url}/examples/{name}").run(WAIT, text="Faces: 1")


def test_the_webcam_example(browser, site):
    site.routes["/examples/"] = ROOT / "examples"
    browser.open(f"{site.url}/examples/webcam.html").run(WAIT, text="is blurred")


@pytest.mark.heavy
def test_the_finger_counter(browser, site, publishers, data):
    """The camera shows the photo of two open hands."""
    camera = b"<script>%s</script>" % (PROGRAMS / "camera_on_hands.js").read_bytes()
    page = (ROOT / "examples/fingers.html").read_bytes() + camera
    site.routes |= {"/examples/": ROOT / "examples", "/examples/fingers.html": page}
    publishers.routes |= jsdelivr_routes("@pyscript/core@0.7.31")
    browser.open(f"{site.url}/examples/fingers.html").run(WAIT, text="Fingers: 10")


async def run_notebook(name):
    cells = json.loads((ROOT / "examples" / name).read_text())["cells"]
    scope = {}
    for source in ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"):
        if waiting := eval(compile(source, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), scope):
            await waiting
    return scope


async def test_the_notebooks(clone, zero_shot, monkeypatch):
    monkeypatch.chdir("examples")
    goldens.check_astronaut_face((await run_notebook("notebook.ipynb"))["faces"].to_dict())
    assert (await run_notebook("teach.ipynb"))["verdict"].classes[0].class_name == "sport"


def test_the_headless_example():
    done = subprocess.run([sys.executable, ROOT / "examples/headless.py"], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "Faces: 1\n", done.stderr


@pytest.mark.parametrize("doc", manual.PAGES, ids=lambda page: page.name)
def test_tables_are_current_and_links_lead_somewhere(doc):
    assert doc.read_text() == manual.with_current_tables(doc)
    for file, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", doc.read_text()):
        target = doc.parent / file if file else doc
        assert target.exists(), file
        assert not anchor or anchor in manual.anchors(target), f"{file}#{anchor}"
