"""Loopback stand-ins for the hosts of tests/contracts/loading.py: S3, the hub, and servers of private files."""

import json
from contextlib import contextmanager

from tests.contracts.loading import COMMIT, SECRET
from tests.support import checkpoints, tiny_models
from tests.support.faults import answer, busy_for, hang_up, in_turn, stall
from tools.harness.loopback import serving

_ENCODER = """
    encoder (int64[1, n] input_ids, int64[1, n] attention_mask) => (float[1, n, 2] last_hidden_state) {
        ids = Cast<to = 1>(input_ids)
        mask = Cast<to = 1>(attention_mask)
        axes = Constant<value = int64[1] {2}>()
        first = Unsqueeze(ids, axes)
        second = Unsqueeze(mask, axes)
        last_hidden_state = Concat<axis = 2>(first, second)
    }
"""
_EXPOSED = {"Access_Control_Expose_Headers": "*"}
_SETTINGS = json.dumps({"image_mean": [0, 0, 0], "image_std": [1, 1, 1], "rescale_factor": 1 / 255}).encode()


def _with_token(target):
    refusal = answer(status=401)
    return lambda handler: (target if handler.headers["Authorization"] == SECRET["Authorization"] else refusal)(handler)


def _without_token(target):
    return lambda handler: (answer(status=400) if handler.headers["Authorization"] else target)(handler)


def _folder(name, files, wrap=lambda target: target):
    return {f"{name}/{file}": wrap(target if callable(target) else answer(target)) for file, target in files.items()}


def _rate_limit(seconds):
    return answer(status=429, RateLimit=f'"resolvers";r=0;t={seconds}', **_EXPOSED)


def _checkpoints():
    """A build asks for its file twice: for the header, and then for all."""
    files = checkpoints.files(odds=1)
    data = files["model.safetensors"]
    first, second = (
        answer(data, ETag='"1"', **_EXPOSED),
        answer(checkpoints.files(2)["model.safetensors"], ETag='"2"', **_EXPOSED),
    )
    half = answer(data[:-99], length=len(data), ETag='"1"', **_EXPOSED)
    weights = {
        "steady": first,
        f"owner/name/resolve/{COMMIT}": first,
        "changing": in_turn(first, first, first, second, second, hang_up),
        "gated": answer(status=401),
        "flaky": in_turn(first, half, first),
        "stalling": in_turn(first, lambda handler: (half(handler), stall(handler))),
    }
    routes = {}
    for name, target in weights.items():
        routes |= _folder(
            f"checkpoint/{name}", files | {"model.safetensors": target, "model.safetensors.": answer(status=404)}
        )
    return routes


@contextmanager
def hosted(site, tiny):
    network = (tiny / "one_logit.onnx").read_bytes()
    config = json.dumps({"id2label": {"0": "cat", "1": "dog"}}).encode()
    pets = {"model.onnx": network, "config.json": config, "preprocessor_config.json": _SETTINGS}
    private = pets | {"": answer(status=404)}
    text_config = {"config.json": b'{"vocab_size": 30}'}
    tensor = {"name": "x", "datatype": "FP32", "shape": [1]}
    public = {"/model.onnx": _without_token(answer(network)), "/labels.txt": _without_token(answer(b"cat\ndog"))}
    with serving(public) as other:
        targets = {
            "requests": lambda handler: answer(json.dumps(site.requests).encode())(handler),
            **_folder("forbidding", pets | {"preprocessor_config.json": answer(status=403)}),
            **_folder("resetting", pets | {"preprocessor_config.json": hang_up}),
            **_folder(
                "turning", pets | {"preprocessor_config.json": in_turn(answer(_SETTINGS), answer(status=403), hang_up)}
            ),
            "s3/": 403,
            **_folder("s3/pets", pets),
            **_folder("s3/answerer", text_config | {"model.onnx": (tiny / "answerer.onnx").read_bytes()}),
            **_folder(
                "s3/encoder",
                text_config
                | {"model.onnx": tiny_models.from_text(_ENCODER), "vocab.txt": (tiny / "vocab.txt").read_bytes()},
            ),
            **_folder(f"hub/owner/pets/resolve/{COMMIT}", pets),
            **_folder("hub/owner/gated/resolve/main", private, _with_token),
            **_folder("private", private, _with_token),
            "other-origin": other.url.encode(),
            "moved.onnx": _with_token(answer(status=302, Location=f"{other.url}/model.onnx")),
            "limited": busy_for(1, answer(b"free"), _rate_limit(1)),
            "limited-for-long": _rate_limit(240),
            **_checkpoints(),
            **_folder(
                "private/checkpoint",
                checkpoints.files() | dict.fromkeys(["", "model.safetensors."], answer(status=404)),
                _with_token,
            ),
            "down": 503,
            "v2/models/a": json.dumps({"inputs": [tensor], "outputs": [tensor]}).encode(),
        }
        site.routes |= {f"/hosts/{name}": target for name, target in targets.items()}
        yield site.url
