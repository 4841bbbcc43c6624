"""A TFLite engine that runs only the layers behind some of its outputs."""

import numpy as np
import pytest

from tasklib import ModelError
from tasklib.core.settings import Settings
from tasklib.downloads.load import Load
from tasklib.formats.recognition import read_model_file
from tasklib.formats.schemas.tflite import SubGraph
from tasklib.formats.tflite_editing import pruned
from tasklib.formats.tflite_graph import Graph
from tasklib.runtimes.engine import EngineOptions
from tasklib.runtimes.tflite.native import open_engine
from tools.harness.downloads import DIST

BLAZEPOSE = DIST / "npm/@mediapipe/pose@0.5.1675469404/pose_landmark_lite.tflite"
MASK = 2


@pytest.mark.parametrize("seed", range(6))
async def test_any_outputs_in_any_order_are_those_of_the_whole_file(seed, monkeypatch):
    random = np.random.default_rng(seed)
    wanted = random.permutation(5)[: random.integers(1, 5)].tolist()
    pixels = random.random((1, 256, 256, 3), np.float32)
    engine = await open_engine(read_model_file("pose", BLAZEPOSE.read_bytes()), EngineOptions(Load(Settings())))
    whole = await engine.run([pixels])

    await engine.add_shortcut(wanted)
    monkeypatch.setattr(engine, "_interpreter", None)  # So that only the shortcut can answer.
    for index, output in enumerate(await engine.run([pixels], wanted)):
        assert np.array_equal(output, whole[index]) if index in wanted else output is None


async def test_a_shortcut_closes_with_its_engine():
    engine = await open_engine(read_model_file("pose", BLAZEPOSE.read_bytes()), EngineOptions(Load(Settings())))
    await engine.add_shortcut([0])
    [shortcut] = engine._shortcuts.values()
    engine.close()
    with pytest.raises(ModelError, match="closed"):
        shortcut.check_open()


def test_only_the_layers_of_the_other_outputs_are_left_out():
    graph = Graph(BLAZEPOSE.read_bytes())

    def layer_count(wanted):
        return len(Graph(b"".join(pruned(graph, wanted))).subgraph.children(SubGraph.OPERATORS))

    without_mask = [index for index in range(5) if index != MASK]
    assert layer_count(without_mask) < layer_count(range(5)) == len(graph.subgraph.children(SubGraph.OPERATORS))
