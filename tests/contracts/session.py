"""What every tensor runtime must do, on both hosts. `address` has {} where a tiny model's name goes."""

import asyncio

import numpy as np

import tasklib
from tasklib.core.tensors import DTYPES
from tasklib.runtimes.engine import Held
from tests.contracts.host import failure

A, B = np.arange(6, dtype=np.float32).reshape(2, 3), np.full((2, 3), 0.5, np.float32)


def extremes(datatype):
    """Six values that no narrower type could hold."""
    dtype = DTYPES[datatype]
    if datatype == "BYTES":
        return np.array([["", "plain", "café"], ["😀", "two words", "日本語"]], object)
    if datatype == "BOOL":
        return np.array([[True, False, False], [True, True, False]])
    if dtype.kind == "f":
        return np.array([[np.finfo(dtype).max, np.finfo(dtype).min, 1 + np.finfo(dtype).eps], [0, -2.5, 7]], dtype)
    return np.array([[np.iinfo(dtype).max, np.iinfo(dtype).min, np.iinfo(dtype).max - 1], [0, 1, 7]], dtype)


async def carried_datatypes(address, options):
    """The types that come through unchanged. Any other must be refused by name."""
    carried = []
    for datatype in DTYPES:
        values = extremes(datatype)
        try:
            async with await tasklib.open_session(address.format(f"reshape-{datatype}"), **options) as session:
                result = (await session.run({"x": values}))["y"]
        except (tasklib.ModelError, tasklib.InputError) as error:
            if datatype not in str(error).replace(f"reshape-{datatype}", ""):
                raise
        else:
            assert result.dtype == values.dtype, datatype
            assert result.tolist() == values.reshape(3, 2).tolist(), datatype
            carried.append(datatype)
    return carried


async def check_signature_and_results(address, options):
    async with await tasklib.open_session(address.format("arithmetic"), **options) as session:
        assert session.backend == options.get("backend", session.backend)
        assert str(session.signature) == "(a: FP32 [2,3], b: FP32 [2,3]) -> (sum: FP32 [2,3], difference: FP32 [2,3])"
        assert session.signature.inputs[0].element_count == 6
        assert session.signature.inputs[0].byte_size == 24
        outputs = await session.run({"b": B.tolist(), "a": np.asfortranarray(A)})
        assert list(outputs) == ["sum", "difference"]
        assert np.array_equal(outputs["sum"], A + B)
        assert np.array_equal(outputs["difference"], A - B)


async def check_free_sizes(address, options):
    async with await tasklib.open_session(address.format("free"), **options) as session:
        spec = session.signature.inputs[0]
        assert spec.shape == (-1, 3)
        assert spec.element_count is None
        assert spec.byte_size is None
        for rows in (1, 4, 2, 4):
            a = np.arange(rows * 3, dtype=np.float32).reshape(rows, 3)
            assert np.array_equal((await session.run({"a": a, "b": a}))["sum"], 2 * a)


async def check_wrong_inputs_are_explained_and_harmless(address, options):
    async with await tasklib.open_session(address.format("arithmetic"), **options) as session:
        for inputs, message in [
            ({"a": A, "b": B.T}, "Input 'b' must be FP32 [2,3], but it is FP32 [3,2]."),
            ({"a": A.astype(np.int64), "b": B}, "Input 'a' must be FP32 [2,3], but it is INT64 [2,3]."),
            ({"a": A, "c": B}, "The model takes a dict of 'a' and 'b', but got 'a' and 'c'."),
            (A, "The model takes a dict of 'a' and 'b', but got ndarray."),
        ]:
            assert await failure(session.run(inputs)) == (tasklib.InputError, message)
        assert np.array_equal((await session.run({"a": A, "b": B}))["sum"], A + B)


async def check_outputs_outlive_later_runs_and_the_session(address, options):
    session = await tasklib.open_session(address.format("arithmetic"), **options)
    runs = await asyncio.gather(*(session.run({"a": A * factor, "b": B}) for factor in range(8)))
    assert runs[0]["sum"] is runs[0]["sum"]
    session.close()
    session.close()
    await asyncio.sleep(0.05)
    for factor, outputs in enumerate(runs):
        assert np.array_equal(outputs["sum"], A * factor + B)
    kind, message = await failure(session.run({"a": A, "b": B}))
    assert kind == tasklib.ModelError
    assert "closed" in message


async def check_only_wanted_outputs_are_given(address, options):
    async with await tasklib.open_session(address.format("arithmetic"), **options) as session:
        engine = session._engine
        total, difference = await engine.run([A, B], wanted=[1])
        assert total is None
        assert np.array_equal(difference, A - B)
        assert np.array_equal(await engine.run([A, B], wanted=[1, 0]), [A + B, A - B])
        for wanted, kept in (([], []), ([2], []), ([0], [0])):
            assert "each only once" in await value_error(engine.run([A, B], wanted, kept))


async def check_a_kept_output_feeds_later_runs(address, options):
    async with await tasklib.open_session(address.format("free"), **options) as other:
        async with await tasklib.open_session(address.format("arithmetic"), **options) as session:
            held, difference = await session._engine.run([A, B], kept=[0])
            assert type(held) is Held
            assert held.shape == (2, 3)
            assert np.array_equal(difference, A - B)
            for engine in (session._engine, other._engine, other._engine):
                held, nothing = await engine.run([held, B], wanted=[], kept=[0])
                assert nothing is None
            last, _ = await session._engine.run([held, B], kept=[0])
        # The engine that gave `last` is closed by now.
        assert np.array_equal(await other._engine.run([last, last]), [2 * (A + 5 * B), 0 * A])
        assert np.array_equal(await other._engine.run([last, held]), [2 * A + 9 * B, B])
        last.release()
        last.release()
        assert "released" in await value_error(other._engine.run([A, last]))


async def value_error(work):
    """The message of the ValueError that the work must raise."""
    try:
        await work
    except ValueError as error:
        return str(error)
    raise AssertionError("It raised no ValueError.")


CHECKS = [name for name in dir() if name.startswith("check_")]
