"""A model on a KServe or Triton server: the Open Inference Protocol (v2) over HTTP."""

import json
import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from tasklib.core.errors import BackendError, DownloadError, InputError, ModelError
from tasklib.core.tensors import DTYPES, Array, Signature, TensorSpec, as_bytes, as_text, strings
from tasklib.downloads.policy import exchange
from tasklib.formats.model_file import parsing
from tasklib.host.interface import Response
from tasklib.runtimes.engine import ArrayEngine, Engine, EngineOptions, require_datatypes

_JSON_LENGTH = "Inference-Header-Content-Length"
_BATCH_LIMIT = re.compile(rb"batch-size must be (?:<|\\u003[cC])= ([1-9][0-9]*)")
"""Triton's metadata shows a batch as of any size. Only this refusal tells the model's max_batch_size."""
_STRING_LENGTH = struct.Struct("<I")
"""In a binary tensor of strings, each string follows its length."""


async def connect(url: str, options: EngineOptions) -> Engine:
    """Read a served model's signature from its server, and return an engine that calls it."""
    if options.backend not in (None, "remote"):
        raise BackendError(f"Remote has no backend {options.backend!r}: its server chooses. What works here: remote.")
    server = _Server(url, options)
    options.load.claim.needs_server = True
    response = await server.ask("", None, {})
    _check_status(response, url)
    with _reading_answer():
        metadata = json.loads(bytes(response.body))
        inputs = tuple(_spec(tensor) for tensor in metadata["inputs"])
        outputs = tuple(_spec(tensor) for tensor in metadata["outputs"])
    signature = Signature(inputs, outputs)
    if not signature.inputs or not signature.outputs:
        raise ModelError("the server's metadata lists no inputs or no outputs. Declare them there.")
    require_datatypes(signature, "numpy")
    return _RemoteEngine(server, signature, options.encoding)


class _Server:
    """A model's address on its server, with the headers and the time limit of every call to it."""

    def __init__(self, url: str, options: EngineOptions) -> None:
        self._address = urlsplit(url)
        self._request = options.load.request(url)
        self.model_name = self._address.path.partition("/v2/models/")[2].strip("/") or url

    def url(self, action: str) -> str:
        return self._address._replace(path=self._address.path.rstrip("/") + action).geturl()

    async def ask(self, action: str, body: bytes | None, headers: Mapping[str, str]) -> Response:
        fields = dict(self._request.headers) | {name.lower(): value for name, value in headers.items()}
        return await exchange(replace(self._request, url=self.url(action), headers=tuple(fields.items())), body)


class _RemoteEngine(ArrayEngine):
    def __init__(self, server: _Server, signature: Signature, encoding: str | None) -> None:
        super().__init__(server.model_name, "remote", signature)
        self._server = server
        self._encoding = encoding
        self._largest_batch: int | None = None

    async def _compute(self, inputs: Sequence[Array], indices: Sequence[int]) -> Sequence[Array]:
        if self._is_too_large(inputs):
            return await self._run_in_pieces(inputs, indices)
        names = [self.signature.outputs[index].name for index in indices]
        # Servers do not reliably advertise binary tensors, so the first call finds out by trying.
        encodings = [self._encoding] if self._encoding else ["binary", "json"]
        for encoding in encodings:
            encode = _binary_request if encoding == "binary" else _json_request
            body, headers = encode(self.signature, inputs, names)
            response = await self._server.ask("/infer", body, headers)
            if response.status == 200:
                self._encoding = encoding
                break
            if limit := _BATCH_LIMIT.search(bytes(response.body)):
                self._largest_batch = int(limit[1])
                if self._is_too_large(inputs):
                    return await self._run_in_pieces(inputs, indices)
        _check_status(response, self._server.url("/infer"))
        with _reading_answer():
            outputs = dict(_parse_outputs(response))
            return [outputs[name] for name in names]

    def _is_too_large(self, inputs: Sequence[Array]) -> bool:
        return self._largest_batch is not None and inputs[0].shape[:1] > (self._largest_batch,)

    async def _run_in_pieces(self, inputs: Sequence[Array], indices: Sequence[int]) -> Sequence[Array]:
        assert self._largest_batch
        pieces = []
        for start in range(0, len(inputs[0]), self._largest_batch):
            pieces.append(
                await self._compute([array[start : start + self._largest_batch] for array in inputs], indices)
            )
        with _reading_answer():
            return [np.concatenate(outputs) for outputs in zip(*pieces, strict=True)]

    def _release(self) -> None:
        """The model stays on its server."""


def _spec(tensor: Mapping[str, Any]) -> TensorSpec:
    return TensorSpec(tensor["name"], tensor["datatype"], tuple(map(int, tensor["shape"])))


def _json_request(signature: Signature, inputs: Sequence[Array], wanted: Sequence[str]) -> tuple[bytes, dict[str, str]]:
    """Return the body and the headers of a call whose tensors are JSON lists."""
    tensors = [
        {"name": spec.name, "datatype": spec.datatype, "shape": array.shape, "data": _json_values(spec, array)}
        for spec, array in zip(signature.inputs, inputs, strict=True)
    ]
    request = {"inputs": tensors}
    if len(wanted) < len(signature.outputs):  # A server sends all of them unless it is told otherwise.
        request["outputs"] = [{"name": name} for name in wanted]
    return json.dumps(request).encode(), {"Content-Type": "application/json"}


def _binary_request(
    signature: Signature, inputs: Sequence[Array], wanted: Sequence[str]
) -> tuple[bytes, dict[str, str]]:
    """Return the body and the headers of a call whose tensors follow its JSON as raw bytes."""
    blobs = [_raw_bytes(array) for array in inputs]
    tensors = [
        {
            "name": spec.name,
            "datatype": spec.datatype,
            "shape": array.shape,
            "parameters": {"binary_data_size": len(blob)},
        }
        for spec, array, blob in zip(signature.inputs, inputs, blobs, strict=True)
    ]
    outputs = [{"name": name, "parameters": {"binary_data": True}} for name in wanted]
    head = json.dumps({"inputs": tensors, "outputs": outputs}).encode()
    return b"".join([head, *blobs]), {"Content-Type": "application/octet-stream", _JSON_LENGTH: str(len(head))}


def _json_values(spec: TensorSpec, array: Array) -> list[Any]:
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise InputError(f'{spec.name} holds NaN or infinity, which JSON cannot. Pass `encoding` "binary".')
    return list(as_text(array).ravel().tolist())


def _raw_bytes(array: Array) -> bytes:
    if array.dtype != object:
        return array.tobytes()
    return b"".join(_STRING_LENGTH.pack(len(item)) + item for item in as_bytes(array).flat)


def _parse_outputs(response: Response) -> Iterator[tuple[str, Array]]:
    """Yield each output with its name. The body is JSON, followed by the bytes of any binary tensors in order."""
    body = bytes(response.body)
    # A page sees the header only if the server exposes it. In Latin-1, the JSON's end is counted in bytes.
    offset = (
        int(response.headers.get(_JSON_LENGTH.lower(), 0)) or json.JSONDecoder().raw_decode(body.decode("latin-1"))[1]
    )
    for tensor in json.loads(body[:offset])["outputs"]:
        dtype = DTYPES[tensor["datatype"]]
        size = (tensor.get("parameters") or {}).get("binary_data_size")
        if size is None:
            values = np.array(tensor["data"], dtype)
        else:
            blob = bytearray(body[offset : offset + size])  # An array made from `bytes` would be read-only.
            offset += size
            values = strings(_split_strings(blob), tensor["shape"]) if dtype.hasobject else np.frombuffer(blob, dtype)
        yield tensor["name"], values.reshape(tensor["shape"])


def _split_strings(blob: bytearray) -> Iterator[bytes]:
    offset = 0
    while offset < len(blob):
        [length] = _STRING_LENGTH.unpack_from(blob, offset)
        offset += _STRING_LENGTH.size
        yield bytes(blob[offset : offset + length])
        offset += length


def _check_status(response: Response, url: str) -> None:
    if response.status == 200:
        return
    excerpt = " ".join(bytes(response.body[:300]).decode(errors="replace").split())
    said = f"HTTP {response.status} ({excerpt})"
    if response.status in (401, 403):
        raise DownloadError(f"{url} refused the call: {said}. Pass credentials in `headers`.")
    if response.status in (404, 502, 503, 504):
        raise DownloadError(f"{url} is not available: {said}. Check the model's name, and that it is ready.")
    raise ModelError(f"its server failed to run it: {said}.")


@contextmanager
def _reading_answer() -> Iterator[None]:
    """Turn any failure to parse a server's answer into one `ModelError`."""
    try:
        with parsing("the answer"):
            yield
    except ModelError as error:
        raise ModelError("the answer is not of the Open Inference Protocol. Check the URL.") from error.__cause__
