"""Ways for the loopback server to misbehave. Each is a route's target."""

import json
import os
import select
import time
from http.server import SimpleHTTPRequestHandler

SIGN_IN = b"\xef\xbb\xbf<!-- gateway -->\n<html><p>Sign in"


def answer(body=b"", status=200, *, length=None, cors=True, **headers):
    """With a `length` beyond the body's, the connection breaks off."""

    def respond(handler):
        shared = {"Access-Control-Allow-Origin": "*"} if cors else {}
        fields = {"Content-Length": length or len(body), "Connection": "close"} | shared | headers
        lines = [f"HTTP/1.1 {status} -", *(f"{name.replace('_', '-')}: {value}" for name, value in fields.items())]
        handler.wfile.write("\r\n".join(lines).encode() + b"\r\n\r\n" + body)
        handler.close_connection = True

    return respond


def hang_up(handler):
    handler.close_connection = True


def stall(handler):
    """Send nothing more, until the client hangs up."""
    select.select([handler.connection], [], [], 60)
    handler.close_connection = True


def stall_midway(handler):
    answer(b"x" * 5000, length=10_000)(handler)
    stall(handler)


def in_turn(*targets):
    """A different answer for each request. The last one stays."""
    remaining = list(targets)
    return lambda handler: (remaining.pop(0) if remaining[1:] else remaining[0])(handler)


def slowly(target):
    return lambda handler: (time.sleep(0.5), target(handler))


def busy_for(seconds, target, refusal=None):
    """It refuses until that long after the first request, and says so."""
    requests = []

    def respond(handler):
        requests.append(time.monotonic())
        if requests[-1] - requests[0] >= seconds and len(requests) == 2:
            target(handler)
        else:
            (refusal or answer(status=429, Retry_After=seconds, Access_Control_Expose_Headers="*"))(handler)

    return respond


def spoilt_folder(name, good, bad, tiny):
    """On the second visit one of its files is something else, and on the third its server is down."""
    folder = f"{'page' if bad is SIGN_IN else 'text'}-for-{name.partition('.')[0]}"
    model = answer((tiny / "one_logit.onnx").read_bytes())
    return {
        f"{folder}/model.onnx": in_turn(model, model, answer(status=503)),
        f"{folder}/{name}": in_turn(answer(good), answer(bad), answer(status=503)),
    }


def routes(tiny):
    """Those of tests/contracts/download.py."""
    model, graph = (tiny / "arithmetic.tflite").read_bytes(), (tiny / "reshape-FP32/model.json").read_bytes()
    escaping = json.loads(graph)
    escaping["weightsManifest"][0]["paths"] = ["../weights.bin"]
    tensor = {"name": "x", "datatype": "FP32", "shape": [1]}
    targets = {
        "redirect.tflite": answer(status=302, Location="/faulty/403"),
        "403": 403,
        "500.tflite": 500,
        "stall.tflite": stall,
        "stall-midway.tflite": stall_midway,
        "broken-off.tflite": answer(model[:99], length=len(model)),
        "page.tflite": answer(b"<!DOCTYPE html><p>Sign in", Content_Type="text/html"),
        "pointer.tflite": b"version https://git-lfs.github.com/spec/v1\n",
        "empty.tflite": b"",
        "cut-off.tflite": model[: len(model) // 2],
        "unknown-op.onnx": (tiny / "unknown-op.onnx").read_bytes(),
        "shardless/model.json": graph,
        "short-shard/model.json": graph,
        "short-shard/weights.bin": b"1",
        "long-shard/model.json": graph,
        "long-shard/weights.bin": (tiny / "reshape-FP32/weights.bin").read_bytes() + b"\r",
        "page-shard/model.json": graph,
        "page-shard/weights.bin": SIGN_IN,
        "escaping/model.json": json.dumps(escaping).encode(),
        "flaky.tflite": in_turn(answer(status=503), answer(model[:99], length=len(model)), answer(model)),
        "wrong-type.tflite": answer(model, Content_Type="text/html"),
        "steady": b"steady",
        "changing": in_turn(
            answer(b"first", ETag='"1"'),
            answer(b"second"),
            answer(status=503),
            hang_up,
        ),
        "spoilt.tflite": in_turn(
            answer(model), answer(b"<!DOCTYPE html><p>Sign in"), answer(model[: len(model) // 2]), answer(status=503)
        ),
        "gone-once.tflite": in_turn(answer(model), answer(status=404), answer(status=503)),
        "slow": slowly(answer(b"late")),
        "busy": busy_for(1, answer(b"free")),
        "busy-for-long": answer(status=429, Retry_After=3600, Access_Control_Expose_Headers="*"),
        "v2/models/busy": busy_for(1, answer(json.dumps({"inputs": [tensor], "outputs": [tensor]}).encode())),
        **spoilt_folder("config.json", b'{"id2label": {"0": "cat", "1": "dog"}}', SIGN_IN, tiny),
        **spoilt_folder("labels.txt", b"cat\ndog", SIGN_IN, tiny),
        **spoilt_folder("labels.txt", b"cat\ndog", b"Your session\nhas ended.\nSign in.", tiny),
        "slow-changing": in_turn(slowly(answer(b"first")), answer(b"second")),
    }
    return {f"/faulty/{name}": target for name, target in targets.items()}


class ByDate(SimpleHTTPRequestHandler):
    """`python -m http.server`, which revalidates by date alone."""

    def log_message(self, *_):
        pass


def versions(path, *contents):
    """Give a file each content in turn, with an older date each time, as a rollback does."""
    for age, content in enumerate(contents, 1):
        path.write_bytes(content)
        os.utime(path, (time.time() - age * 86400,) * 2)
        yield content
