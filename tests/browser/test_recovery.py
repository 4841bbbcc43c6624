"""Faults at run time: each call ends, and the next good one works with no reload."""

import re

import pytest

from tests.support import goldens, stand_ins
from tests.support.faults import answer, in_turn, stall
from tests.support.pages import FIND_FACE

WATCH_GPUS = """
    tasklib.configure({ context: "page" });
    const gpus = [], { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (...all) {
      const device = await requestDevice.apply(this, all);
      gpus.push(() => (device.destroy(), device.lost));
      return device;
    };
    for (const { prototype } of [OffscreenCanvas, HTMLCanvasElement]) {
      const { getContext } = prototype;
      prototype.getContext = function (...all) {
        const context = getContext.apply(this, all), losing = context?.getExtension?.("WEBGL_lose_context");
        if (losing) gpus.push(() => context.isContextLost() || losing.loseContext());
        return context;
      };
    }
    const harm = () => Promise.all(gpus.splice(0).map((lose) => lose()));
"""
WATCH_ENGINES = """
    tasklib.configure({ context: "page" });
    await tasklib.preload(); // Python's own WebAssembly is left alone.
    let generation = 0;
    for (const name of ["instantiate", "instantiateStreaming"]) {
      const real = WebAssembly[name];
      WebAssembly[name] = async (...all) => {
        const [made, born] = [await real(...all), generation];
        const exports = Object.fromEntries(Object.entries((made.instance ?? made).exports).map(([key, value]) => [
          key,
          typeof value !== "function" ? value : (...values) => {
            if (born < generation) throw new WebAssembly.RuntimeError("Aborted(on purpose)");
            return value(...values);
          },
        ]));
        return made.instance ? { module: made.module, instance: { exports } } : { exports };
      };
    }
    const harm = () => generation++;
"""
WATCH_WORKERS = """
    const workers = [];
    window.Worker = class extends Worker { constructor(...all) { super(...all); workers.push(this); } };
    const kill = async (model) => {
      const pending = failure(model.predict("/dist/samples/astronaut.png"));
      workers.at(-1).terminate();
      await pending;
    };
"""
SESSION = """
    const session = await tasklib.openSession(`/tiny/arithmetic${ending}`, { backend });
    const tensor = { data: Float32Array.of(1, 2, 3, 4, 5, 6), shape: [2, 3] };
    const call = async () => (await session.run({ a: tensor, b: tensor })).sum.data[5];
"""
MEDIAPIPE = f"""
    const model = await tasklib.load("image-classification", "/data/{goldens.MOBILENET}", {{ runtime: "MediaPipe" }});
    const call = async () => (await model.predict("/data/images/burger.jpg")).classes[0].className;
"""
SUFFER = """
    const attempt = () => call().catch((error) => `${error.name}: ${error.message}`);
    const before = await call();
    await harm();
    const [first, after] = [await attempt(), await call()];
    const [during] = await Promise.all([attempt(), harm()]);
    await attempt();
    return { right: [before, after, await call()], either: [first, during] };
"""


def check(outcomes, expected):
    assert outcomes["right"] == [expected] * 3
    for outcome in outcomes["either"]:
        assert outcome == expected or re.match("BackendError: .*(lost|aborted|failed).*Call again", outcome), outcome


@pytest.mark.parametrize(
    ("watch", "ending", "backend"),
    [
        pytest.param(WATCH_GPUS, "/model.json", "webgl", id="lost context"),
        *(
            pytest.param(WATCH_GPUS, end, "webgpu", id=f"lost device {end}")
            for end in (".tflite", ".onnx", "/model.json")
        ),
        *(pytest.param(WATCH_ENGINES, end, "wasm", id=f"abort {end}") for end in (".tflite", ".onnx", "/model.json")),
    ],
)
def test_an_engine_that_is_lost(page, tiny, watch, ending, backend):
    check(page.run(watch + SESSION + SUFFER, ending=ending, backend=backend), 12)


@pytest.mark.parametrize("watch", [WATCH_GPUS, WATCH_ENGINES], ids=["lost context", "abort"])
def test_a_mediapipe_task_that_is_lost(page, data, watch):
    check(page.run(watch + MEDIAPIPE + SUFFER), "cheeseburger")


@pytest.mark.core
def test_a_worker_that_dies(page):
    pending, results, closed = page.run(f"""{WATCH_WORKERS}
        const [model, closed] = [await tasklib.load("object-detection", "BlazeFace"), await tasklib.load("image-segmentation", "Selfie")];
        const url = "/dist/samples/astronaut.png";
        const pending = [model.predict(url), closed.predict(url), tasklib.load("object-detection", "BlazeFace")].map(failure);
        workers[0].terminate();
        const messages = await Promise.all(pending);
        closed.close();
        return [messages, await model.predictBatch([url, await photo(url), url]), await failure(closed.predict(url))];
    """)
    assert all(message.startswith("BackendError: Python's worker died") for message in pending), pending
    assert closed.startswith("ModelError")
    for result in results:
        goldens.check_astronaut_face(result)


@pytest.mark.core
@pytest.mark.parametrize("context", ["worker", "page"])
def test_aborts_at_any_stage_crowds_and_closing(page, context):
    aborted, results, closing = page.run(
        """
        tasklib.configure({ context });
        const [entry, image] = [tasklib.ObjectDetection.BlazeFace.TFLite, await photo("/dist/samples/astronaut.png")];
        const soon = (delay) => {
          const controller = new AbortController();
          setTimeout(() => controller.abort(), delay);
          return { signal: controller.signal };
        };
        const aborted = [];
        for (const delay of [0, 5, 20, 60, 150, 300, 400, 400, 200, 50, 20, 5, 2]) aborted.push(await failure(entry.load(soon(delay))));
        const models = await Promise.all(Array.from({ length: 10 }, () => entry.load()));
        for (let delay = 0; delay < 12; delay++) aborted.push(await failure(models[0].predict(image, soon(delay))));
        const results = await Promise.all(Array.from({ length: 100 }, (_, n) => models[n % 10].predict(image)));
        const closing = Array.from({ length: 20 }, () => failure(models[0].predict(image)));
        await closing[2];
        models[0].close();
        models[0].close();
        return [aborted, results, await Promise.all(closing)];
        """,
        context=context,
    )
    assert {message.partition(":")[0] for message in aborted} - {"no error"} == {"AbortError"}
    assert all(re.match("no error|ModelError: .*closed", message) for message in closing), closing
    for result in [*results, page.run(FIND_FACE)]:
        goldens.check_astronaut_face(result)


@pytest.mark.core
def test_the_very_same_model_comes_back(page, site, tiny):
    model = (tiny / "one_logit.onnx").read_bytes()
    site.routes["/changing/model.onnx"] = in_turn(
        answer(model), answer(stand_ins.red_classifier("Identity", weight=-2))
    )
    site.routes["/changing/labels.txt"] = in_turn(answer(b"cat\ndog"), answer(b"up\ndown"))
    before, after = page.run(f"""{WATCH_WORKERS}
        const bytes = await (await fetch("/tiny/one_logit.onnx")).bytes();
        const url = URL.createObjectURL(new Blob([bytes]));
        const [labels, scaling] = [["cat", "dog"], {{ mean: 0, std: 255 }}];
        const models = [
          await tasklib.load("image-classification", "/changing/", scaling),
          await tasklib.load("image-classification", url, {{ labels, ...scaling }}),
          await tasklib.load("image-classification", bytes, {{ labels, ...scaling }}),
        ];
        const results = () => Promise.all(models.map((model) => model.predict("/dist/samples/astronaut.png")));
        const before = await results();
        URL.revokeObjectURL(url);
        bytes.fill(0);
        labels.reverse();
        await kill(models[0]);
        return [before, await results()];
    """)
    assert [result["classes"][0]["className"] for result in before] == ["dog"] * 3
    assert after == before


def test_a_signal_ends_the_wait_for_a_reload(page, site):
    page.run(f"""{WATCH_WORKERS}
        window.model = await tasklib.load("object-detection", "BlazeFace");
        await kill(model);
    """)
    site.routes["/dist/python.mjs"] = stall
    message = page.run(
        "return failure(model.predict('/dist/samples/astronaut.png', { signal: AbortSignal.timeout(100) }))"
    )
    assert message.startswith("TimeoutError")


def test_a_stream_does_not_start_afresh_when_its_worker_dies(page, data):
    messages = page.run(f"""{WATCH_WORKERS}
        const faces = await tasklib.load("object-detection", "BlazeFace");
        const sounds = await tasklib.load("audio-classification", "/data/models/yamnet.tflite", {{ sampleRate: 16000 }});
        const messages = [];
        for (const [model, item] of [[faces, "/dist/samples/astronaut.png"], [sounds, new Float32Array(16000)]]) {{
          const stream = model.stream([item, item]);
          await stream.next();
          await kill(faces);
          await model.predict(item);
          messages.push(await failure(stream.next()));
        }}
        return messages;
    """)
    assert messages == ["BackendError: Python's worker died during the stream. Start the stream again."] * 2


def test_an_index_comes_back_when_its_worker_dies(page, zero_shot):
    before, after, added = page.run(f"""{WATCH_WORKERS}
        const [faces, embedder] = [await tasklib.load("object-detection", "BlazeFace"), await tasklib.load("text-embedding")];
        const index = new tasklib.Index(embedder);
        await index.add(["a refund", "a parcel"], {{ label: ["billing", "delivery"] }});
        await index.save();
        const names = ["password"];
        await index.add(["my password"], {{ name: names }});
        names[0] = "changed later";
        await index.remove(1);
        const before = await index.search("log in");
        await kill(faces);
        return [before, await index.search("log in"), await index.add(["more"])];
    """)
    assert [(match["position"], match["name"]) for match in before["matches"]] == [(2, "password"), (0, None)]
    assert after == before
    assert added == [3]
