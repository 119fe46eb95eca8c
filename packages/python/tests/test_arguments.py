"""Unusual inputs, errors and threads."""

import inspect
import re
import subprocess
import sys
import threading

import numpy as np
import pytest
import reckon


def test_inputs_that_dlpack_cannot_carry():
    a = np.array([1e300, 1, -1e300, 2])
    record = np.zeros(4, [("flag", "u1"), ("value", "f8")])
    record["value"] = a
    pairs = np.zeros(4, [("other", "f8"), ("value", "c16")])
    pairs["value"] = a
    read_only = a.copy()
    read_only.flags.writeable = False
    for x in (
        a.tolist(),
        tuple(a),
        a[::-1],
        a.astype(">f8"),
        record["value"],
        pairs["value"],
        read_only,
        memoryview(a),
    ):
        assert reckon.sum(x) == 3
    assert reckon.sum(np.broadcast_to(a, (5, 4))) == 15
    assert reckon.sum(np.array([0, 255, 2], "u1").view(bool)) == 2
    assert reckon.argmax(np.array([0, 2, 255], "u1").view(bool)) == 1
    assert (reckon.sum(2.5), reckon.sum([]), reckon.sum(range(4))) == (2.5, 0, 6)
    assert type(reckon.sum(np.ones(2, "f2"))) is np.float16


def test_dtype_and_promotion():
    x = np.array([1, 2**-30], "float32")
    assert reckon.sum(x, dtype=np.float64) == 1 + 2**-30
    assert reckon.cumulative_sum(np.array([100, 100], "int8"), dtype=np.int16).dtype == np.int16
    assert reckon.vecdot(x, np.ones(2)) == 1 + 2**-30
    assert reckon.weighted_mean([1.0, 3.0], [3, 1]) == 1.5


def test_a_dtype_gives_a_scalar_and_keeps_nans_out():
    assert type(reckon.sum(np.ones(3, "f4"), dtype="f8")) is np.float64
    assert reckon.nansum([1.5, np.nan, 2], dtype=int) == 3
    assert reckon.nansum([0.0, np.nan], dtype=bool) is np.False_
    assert reckon.nansum([1.5, np.nan], dtype="f4") == 1.5


def test_keywords_and_version():
    assert reckon.group_sum([1, 2], keys=[1, 1], bins=2).tolist() == [0, 3]
    assert reckon.weighted_mean([1.0, 3.0], weights=[3, 1]) == 1.5
    assert re.fullmatch(r"\d+\.\d+\.\d+", reckon.__version__)
    with pytest.raises(TypeError, match="positional"):
        reckon.vector_norm(np.ones((2, 2)), 1)  # NumPy's norm would take this as the order


def test_errors(kind):
    x = kind.make(np.ones((2, 3), "float32"))
    whole = kind.make(np.ones(3, "int32"))
    pair = kind.make(np.ones(2, "complex64"))
    for error, words, call in [
        (np.exceptions.AxisError, "axis 2", lambda: reckon.sum(x, axis=2)),
        (ValueError, "repeated", lambda: reckon.sum(x, axis=(0, -2))),
        (TypeError, "integer", lambda: reckon.sum(x, axis=0.0)),
        (TypeError, "not 'index'", lambda: reckon.sum(x, axis="index")),
        (ValueError, "at least one", lambda: reckon.max(x[:0, :])),
        (ValueError, "finite", lambda: reckon.var(x, correction=np.nan)),
        (TypeError, "real number", lambda: reckon.var(x, correction="1")),
        (ValueError, "one argument", lambda: reckon.std(x, correction=1, ddof=2)),
        (TypeError, "must be bool", lambda: reckon.sum(x, where=whole)),
        (ValueError, "does not broadcast", lambda: reckon.sum(x, where=[True, False])),
        (ValueError, "leaves a line", lambda: reckon.max(whole, where=[False] * 3)),
        (ValueError, "leaves a line", lambda: reckon.argmin(x, 0, where=[True, False, True])),
        (TypeError, "cannot have the type int32", lambda: reckon.mean(x, dtype=whole.dtype)),
        (TypeError, "cannot have the type int32", lambda: reckon.vecdot(x, x, dtype=whole.dtype)),
        (ValueError, "min_count is 3", lambda: reckon.move_sum(x, 2, min_count=3)),
        (TypeError, "window must be an integer", lambda: reckon.move_sum(x, None)),
        (TypeError, "axis must be an integer", lambda: reckon.move_sum(x, 1, (0, 1))),
        (TypeError, "bins must be an integer", lambda: reckon.group_sum(x, [0, 0], None)),
        (ValueError, "order 3", lambda: reckon.vector_norm(x, ord=3)),
        (ValueError, "needs an axis", lambda: reckon.cumulative_sum(x)),
        (ValueError, "at least 1", lambda: reckon.move_sum(x, 0)),
        (ValueError, "broadcast", lambda: reckon.correlation(x, x[:, :2])),
        (ValueError, "length along", lambda: reckon.vecdot(x, x[:, :1])),
        (TypeError, "variance does not take .* complex64", lambda: reckon.var(pair)),
        (TypeError, "complex64", lambda: reckon.max(pair)),
        (IndexError, "index 1 is 2, but there are 2 bins", lambda: reckon.group_sum(x, [0, 2], 2)),
        (IndexError, "is -2", lambda: reckon.group_max(whole, [0, -1, -2], 2)),
        (IndexError, "0 bins", lambda: reckon.group_sum(whole, [0, 0, 0], 0)),
        (TypeError, "keys are integers", lambda: reckon.group_sum(x, [0.0, 1.0], 2)),
        (ValueError, "one key", lambda: reckon.group_sum(x, whole, 2)),
        (ValueError, "one key", lambda: reckon.group_sum(x, [[0] * 2] * 3, 2)),
        (IndexError, f"is {2**64 - 1},", lambda: reckon.group_sum(x, [0, 2**64 - 1], 2)),
        (TypeError, "not None", lambda: reckon.correlation(x, None)),
        (TypeError, "not supported", lambda: reckon.vecdot(x, ["a", "b", "c"])),
        (TypeError, "imaginary", lambda: reckon.sum(pair, dtype=x.dtype)),
        (ValueError, "number of bins", lambda: reckon.group_sum(x, [0, 0], -1)),
    ]:
        with pytest.raises(error, match="reckon.*" + words):
            call()
    if kind.name != "numpy":
        with pytest.raises(TypeError, match="two libraries"):
            reckon.vecdot(x, np.ones(3, "float32"))
    assert float(reckon.sum(x)) == 6


def test_unsupported_elements():
    for x in (["a"], [1, None], [2**70], np.ones(2, np.longdouble), np.zeros(2, "m8[s]")):
        with pytest.raises(TypeError, match="not supported"):
            reckon.sum(x)


def test_scatter_add_changes_nothing_on_an_error(writable):
    out = writable.make(np.ones(4))
    values = writable.make(np.ones(2))
    for error, arguments in [
        (IndexError, (out, [0, 4], values)),
        (IndexError, (out, [0, -1], values)),
        (TypeError, (out, [0, 1], writable.make(np.ones(2, "float32")))),
        (ValueError, (out[::2], [0, 1], values)),
        (ValueError, (out, [0, 1], out[:2])),
        (ValueError, (out, [0], writable.make(np.ones((1, 2))))),
    ]:
        with pytest.raises(error, match="reckon"):
            reckon.scatter_add(*arguments)
    assert writable.read(out).tolist() == [1] * 4


def test_scatter_add_needs_an_output_that_it_can_change():
    read_only = np.ones(2)
    read_only.flags.writeable = False
    for out in ([1.0, 1.0], read_only, np.ones(2, ">f8")):
        with pytest.raises(TypeError, match="cannot write"):
            reckon.scatter_add(out, [0], [1.0])


def test_jax_is_not_written_to_or_traced():
    jax = pytest.importorskip("jax")
    x = jax.device_put(np.ones(2, "float32"), jax.devices("cpu")[0])
    with pytest.raises(TypeError, match="cannot write"):
        reckon.scatter_add(x, [0, 1], x)
    with pytest.raises(TypeError, match="trace"):
        jax.jit(reckon.sum)(x)


def test_another_thread_runs_during_a_call():
    """Every line is the same row. Their sums differ only if the row changed during the call."""
    row = np.zeros(2**16)
    many = np.broadcast_to(row, (2**10, len(row)))
    done = threading.Event()

    def change():
        while not done.is_set():
            row[0] += 1

    other = threading.Thread(target=change)
    other.start()
    try:
        assert any(np.ptp(reckon.sum(many, axis=1)) > 0 for _ in range(100))
    finally:
        done.set()
        other.join()


def test_a_program_ends_while_daemon_threads_are_in_calls():
    program = """
import threading, time, numpy, reckon

def add_up(x):
    while True:
        reckon.sum(x)

class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)  # the calls end while the interpreter shuts down

for size in (10**3, 10**6):
    threading.Thread(target=add_up, args=[numpy.ones(size)], daemon=True).start()
time.slow = Slow()
time.sleep(0.1)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_every_function_is_documented():
    for name in set(reckon.__all__) - {"has_gpu"}:
        assert inspect.getdoc(getattr(reckon, name))
