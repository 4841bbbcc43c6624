"""What the release stored still opens, whole. Each test has the release itself write it first."""

import json
import shutil
import subprocess

import pytest

import tasklib
from tasklib.cli import main
from tests.support import goldens
from tests.support.pages import BLANK, HELPERS
from tests.support.pictures import ASTRONAUT
from tests.support.stand_ins import red_classifier
from tools.harness.browsers import chromium
from tools.harness.downloads import BUILD, DIST, ROOT
from tools.harness.exports import with_torch
from tools.harness.loopback import serving
from tools.harness.release import released_build, run_released

pytestmark = pytest.mark.slow

FIND_FACE = """
    const model = await tasklib.load("object-detection", source);
    return model.predict(await photo("/dist/samples/astronaut.png"));
"""
NAMES = """
    const members = (object) => Object.entries(Object.getOwnPropertyDescriptors(object));
    const facts = (name, object) => [...members(object), ...members(Object.getPrototypeOf(object) ?? {})]
      .map(([key, { value }]) => `${name}.${key} is a ${typeof value}`);
    return [
      ...facts("tasklib", tasklib),
      ...facts("module", await import(`/${folder}/tasklib.mjs`)),
      ...["Task", "Runtime"].flatMap((name) => Object.entries(tasklib[name]).map((pair) => `${name}: ${pair}`)),
      ...tasklib.listModels().flatMap((entry) => facts(entry.name, entry)),
      ...facts("model", await tasklib.load("object-detection", "BlazeFace")),
      ...facts("session", await tasklib.openSession("/tiny/arithmetic.tflite")),
    ];
"""
RELEASED_USE = """
import * as tasklib from "./tasklib.mjs";

const signal = AbortSignal.timeout(1);
const onProgress = ({ file, loaded, total }: tasklib.Progress) => [file, loaded, total];
tasklib.configure({ context: "page", cdn: "/npm/" });
await tasklib.preload({ task: "object-detection", runtime: "TFLite", backend: "wasm", onProgress, signal });
const entries: tasklib.Entry[] = tasklib.listModels({ task: "object-detection", runtime: "TFLite" });
const urls: string[][] = tasklib.dependencyPackages("TFJS", "webgl", "3.6.0");
await tasklib.clearCache((await tasklib.listCache())[0].url);

const model = await tasklib.load("object-detection", "a.tflite", { labels: ["a"], maxResults: 1, onProgress, signal });
const result: tasklib.DetectionResult = await model.predict(new Image(), { scoreThreshold: 0.5, minScore: 0.5, signal });
const batch: tasklib.DetectionResult[] = await model.predictBatch(["a.png"], { maxResults: 1 });
for await (const each of model.stream(document.createElement("video"), { signal })) each.objects[0].boundingBox.originX;
tasklib.draw(new OffscreenCanvas(1, 1), result, new Image());
model.cleanUp();

const answerer = await tasklib.QuestionAndAnswer.DistilBert.ONNX.load({ numThreads: 1 });
const answers: tasklib.AnswerResult = await answerer.predict("Who?", "Me.", { maxResults: 1 });
const session: tasklib.Session = await tasklib.openSession("a.onnx", { runtime: "ONNX", backend: "wasm", signal });
const outputs: Record<string, tasklib.Tensor> = await session.run({ a: { shape: [1], data: new Float32Array(1) } });
"""


@pytest.fixture(scope="module")
def released_folder():
    return released_build()


@pytest.fixture(scope="module")
def own_browser():
    with chromium() as page:
        yield page


@pytest.fixture
def open_with(own_browser, site, released_folder):
    """Opens a page whose script is the release's or today's. Both pages are of one origin, and so share a cache."""
    site.routes["/released/"] = released_folder

    def open_page(folder):
        site.routes[f"/{folder}.html"] = BLANK + HELPERS + f'<script src="/{folder}/tasklib.js"></script>'.encode()
        return own_browser.open(f"{site.url}/{folder}.html")

    return open_page


def test_javascript_keeps_its_names(open_with, tiny):
    released, current = (set(open_with(folder).run(NAMES, folder=folder)) for folder in ("released", "dist"))
    assert {"model.predictBatch is a function", "module.tfTask is a object"} <= released
    assert sorted(released - current) == []


@pytest.mark.parametrize("which", ["released", "current"])
def test_typescript_keeps_its_parameters(released_folder, tmp_path, which):
    shutil.copy((released_folder if which == "released" else DIST) / "tasklib.d.mts", tmp_path)
    (tmp_path / "use.mts").write_text(RELEASED_USE)
    flags = ["--noEmit", "--strict", "--target", "es2022", "--module", "preserve"]
    done = subprocess.run([ROOT / "node_modules/.bin/tsc", *flags, "use.mts"], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")


def test_the_browsers_cache(open_with):
    with serving({"/faces.tflite": next(DIST.glob("npm/*/face_detection*/*.tflite"))}) as other:
        url = f"{other.url}/faces.tflite"
        stored = open_with("released").run(
            """
            await tasklib.ObjectDetection.BlazeFace.TFLite.load({ model: url });
            const isStored = async () => (await tasklib.listCache()).some((file) => file.url === url);
            while (!(await isStored())) await new Promise((resolve) => setTimeout(resolve, 50));
            return tasklib.listCache();
            """,
            url=url,
        )
    page = open_with("dist")
    assert [file for file in stored if file not in page.run("return tasklib.listCache()")] == []
    from_cache = FIND_FACE.replace('load("object-detection", source)', "ObjectDetection.BlazeFace.TFLite.load(source)")
    goldens.check_astronaut_face(page.run(from_cache, source={"model": url}))


async def test_cpythons_cache(data):
    with serving({"/": data}) as site:
        url = f"{site.url}/tflite/teachable_machine/"
        printed = run_released("-m", "tasklib", "run", "image-classification", ASTRONAUT, "--model", url, "--json")
    assert [file.url for file in await tasklib.list_cache()] == [f"{url}labels.txt", f"{url}model_unquant.tflite"]
    model = await tasklib.load("image-classification", url)
    assert [(it.class_name, it.score) for it in (await model.predict(ASTRONAUT)).classes] == [
        (found["className"], found["score"]) for found in json.loads(printed)["classes"]
    ]


async def test_a_cached_picture_model_that_the_release_took_for_a_text_model():
    """The release never asked for its preprocessor_config.json, so offline that is not to be had."""
    config = {"model_type": "beit", "vocab_size": 8192, "id2label": {"0": "cat", "1": "dog"}}
    flags = ["--mean", "0", "--std", "255", "--json"]
    with serving({"/model.onnx": red_classifier("Identity"), "/config.json": json.dumps(config).encode()}) as site:
        url = f"{site.url}/"
        printed = run_released("-m", "tasklib", "run", "image-classification", ASTRONAUT, "--model", url, *flags)
    model = await tasklib.load("image-classification", url, mean=0, std=255)
    best, released = (await model.predict(ASTRONAUT)).classes[0], json.loads(printed)["classes"][0]
    assert (best.class_name, best.score) == (released["className"], pytest.approx(released["score"]))


def test_a_vendored_folder_works_and_can_be_written_again(open_with, released_folder, site, cache, tmp_path):
    goldens.check_astronaut_face(open_with("released").run(FIND_FACE, source="BlazeFace"))

    folder = site.routes["/again/"] = shutil.copytree(released_folder, tmp_path / "folder")
    (folder / "mine.txt").write_text("kept")
    (cache / "tools").symlink_to(BUILD / "cache/tools")
    assert main(["vendor", str(folder), "BlazeFace"]) == 0
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    assert files == {*json.loads((folder / "hashes.json").read_text())["sha256"], "hashes.json", "mine.txt"}
    goldens.check_astronaut_face(open_with("again").run(FIND_FACE, source="BlazeFace"))


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("kind", "task", "given"),
    [("text", "nl-classification", "open the cafe"), ("picture", "image-classification", ASTRONAUT)],
)
async def test_a_converted_folder(tiny, tmp_path, kind, task, given):
    checkpoint, folder = tmp_path / "checkpoint", tmp_path / "converted"
    with_torch("python", ROOT / "tests/support/with_torch/tiny_checkpoint.py", kind, tiny / "vocab.txt", checkpoint)
    run_released("-m", "tasklib", "convert", checkpoint, folder, python=BUILD / "venv-convert/bin/python")
    released = json.loads(run_released("-m", "tasklib", "run", task, given, "--model", folder, "--json"))
    result = await (await tasklib.load(task, folder)).predict(given)
    assert [(it.class_name, it.score) for it in result.classes] == [
        (found["className"], pytest.approx(found["score"], abs=goldens.TEXT_SCORE)) for found in released["classes"]
    ]
