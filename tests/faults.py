"""Ways for the loopback server to misbehave. Each is a route's target."""

import json
import select
import time


def answer(body=b"", status=200, *, length=None, cors=True, **headers):
    """With a `length` beyond the body's, the connection breaks off."""

    def respond(handler):
        shared = {"Access-Control-Allow-Origin": "*"} if cors else {}
        fields = {"Content-Length": length or len(body), "Connection": "close"} | shared | headers
        lines = [f"HTTP/1.1 {status} -", *(f"{name.replace('_', '-')}: {value}" for name, value in fields.items())]
        handler.wfile.write("\r\n".join(lines).encode() + b"\r\n\r\n" + body)
        handler.close_connection = True

    return respond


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


def routes(tiny):
    """Those of tests/download_contract.py."""
    model, graph = (tiny / "arithmetic.tflite").read_bytes(), (tiny / "reshape-FP32/model.json").read_bytes()
    escaping = json.loads(graph)
    escaping["weightsManifest"][0]["paths"] = ["../weights.bin"]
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
        "escaping/model.json": json.dumps(escaping).encode(),
        "flaky.tflite": in_turn(answer(status=503), answer(model[:99], length=len(model)), answer(model)),
        "wrong-type.tflite": answer(model, Content_Type="text/html"),
        "steady": b"steady",
        "changing": in_turn(
            answer(b"first", ETag='"1"'),
            answer(b"second"),
            answer(status=503),
            lambda h: setattr(h, "close_connection", True),
        ),
        "spoilt.tflite": in_turn(
            answer(model), answer(b"<!DOCTYPE html><p>Sign in"), answer(model[: len(model) // 2]), answer(status=503)
        ),
        "slow-changing": in_turn(slowly(answer(b"first")), answer(b"second")),
    }
    return {f"/faulty/{name}": target for name, target in targets.items()}
