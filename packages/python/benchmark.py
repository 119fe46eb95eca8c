"""Times every function of the installed package beside its peers. The worst ratios come first.

Usage: benchmark.py cpu|gpu|dask|first [PATTERN]

A ratio is reckon's speed over that of the quickest peer. The peers are NumPy and Bottleneck on the
CPU, and PyTorch on a GPU, where many calls are queued before each wait. PATTERN is a regular
expression for the rows to keep. `first` times the first GPU call of each function in a process.
"""

import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from math import inf

import numpy as np
import reckon

Call = Callable[[], object]
Row = tuple[str, Call, list[Call]]
"""A name, reckon's call, and the peers' calls."""

REPETITIONS = 5
SECONDS = 0.01  # of each repetition
WINDOW = 20
ONE_INPUT = ("sum", "mean", "var", "std", "min", "max", "argmin", "argmax")


def seconds_for(call: Call, calls: int, wait: Call) -> float:
    wait()
    start = time.perf_counter()
    for _ in range(calls):
        call()
    wait()
    return (time.perf_counter() - start) / calls


def median_seconds(contenders: list[Call], wait: Call) -> list[float]:
    """The contenders take turns, so that noise falls on all alike."""
    counts = [
        int(SECONDS / min(seconds_for(call, 1, wait) for _ in range(2))) + 1 for call in contenders
    ]
    times = [
        [seconds_for(call, count, wait) for call, count in zip(contenders, counts, strict=True)]
        for _ in range(REPETITIONS)
    ]
    return [statistics.median(each) for each in zip(*times, strict=True)]


def bind(function: Callable[..., object], *arguments: object, **options: object) -> Call:
    return lambda: function(*arguments, **options)


def rows_beside_numpy(size: int, dtype: str) -> Iterator[Row]:
    import bottleneck as bn

    rng = np.random.default_rng(1)
    x, y = rng.standard_normal((2, size)).astype(dtype)
    holes = np.where(rng.random(size) < 0.05, np.nan, x).astype(dtype)
    kept, masked = ~np.isnan(holes), np.ma.masked_invalid(holes)
    bins = int(size**0.5)
    keys, out = rng.integers(0, bins, size), np.zeros(bins, dtype)
    whole, matrix = rng.integers(-999, 999, size), x[: bins * bins].reshape(bins, bins)

    for name in ONE_INPUT:
        yield name, bind(getattr(reckon, name), x), [bind(getattr(np, name), x)]
        calls = [bind(getattr(each, "nan" + name), holes) for each in (reckon, np, bn)]
        yield "nan" + name, calls[0], calls[1:]
    for name in ONE_INPUT[:6]:
        move = "move_" + name
        calls = [bind(getattr(each, move), holes, WINDOW, min_count=1) for each in (reckon, bn)]
        yield move + " min_count", calls[0], calls[1:]
        yield move, bind(getattr(reckon, move), x, WINDOW), [bind(getattr(bn, move), x, WINDOW)]
    for name in ("sum", "var", "max"):
        ours, theirs = getattr(reckon, name), getattr(np, name)
        start = {"initial": -inf} if name == "max" else {}
        yield name + " where", bind(ours, x, where=kept), [bind(theirs, x, where=kept, **start)]
        yield name + " masked", bind(ours, masked), [getattr(masked, name)]
        yield name + " of columns", bind(ours, matrix, 0), [bind(theirs, matrix, 0)]
        yield name + " of int64", bind(ours, whole), [bind(theirs, whole)]
    z = x + 1j * y
    yield "sum of complex", bind(reckon.sum, z), [bind(np.sum, z)]
    yield "cumulative_sum of complex", bind(reckon.cumulative_sum, z), [bind(np.cumsum, z)]
    yield "sum float64", bind(reckon.sum, x, dtype="f8"), [bind(np.sum, x, dtype="f8")]
    yield "var correction 1.5", bind(reckon.var, x, ddof=1.5), [bind(np.var, x, ddof=1.5)]
    for order in (2, 1, inf, 0):
        calls = [bind(each.vector_norm, x, ord=order) for each in (reckon, np.linalg)]
        yield f"vector_norm {order}", calls[0], calls[1:]
    yield "vecdot", bind(reckon.vecdot, x, y), [bind(np.vecdot, x, y)]
    yield "vecdot of int64", bind(reckon.vecdot, whole, whole), [bind(np.vecdot, whole, whole)]
    yield "covariance", bind(reckon.covariance, x, y), [bind(np.cov, x, y)]
    yield "correlation", bind(reckon.correlation, x, y), [bind(np.corrcoef, x, y)]
    yield "weighted_mean", bind(reckon.weighted_mean, x, y), [bind(np.average, x, weights=y)]
    peer = bind(np.ma.average, masked, weights=y)
    yield "weighted_mean omit_nan", bind(reckon.weighted_mean, holes, y, omit_nan=True), [peer]
    yield "cumulative_sum", bind(reckon.cumulative_sum, x), [bind(np.cumsum, x)]
    yield "totals", bind(reckon.totals, x), [bind(np.var, x)]
    yield "matmul", bind(reckon.matmul, matrix, matrix), [bind(np.matmul, matrix, matrix)]
    for name in ("exp", "sin", "tanh"):
        yield name, bind(getattr(reckon, name), x), [bind(getattr(np, name), x)]

    def moments(powers: int) -> object:
        return [np.bincount(keys, weights, bins) for weights in (None, x, x * x)[: powers + 1]]

    yield "scatter_add", bind(reckon.scatter_add, out, keys, x), [bind(np.add.at, out, keys, x)]
    yield "group_count", bind(reckon.group_count, keys, bins), [bind(np.bincount, keys)]
    for name, peer in {
        "sum": bind(np.bincount, keys, x),
        "mean": bind(moments, 1),
        "var": bind(moments, 2),
        "std": bind(moments, 2),
        "min": bind(np.minimum.at, out, keys, x),
        "max": bind(np.maximum.at, out, keys, x),
    }.items():
        yield "group_" + name, bind(getattr(reckon, "group_" + name), x, keys, bins), [peer]


def rows_beside_pytorch(size: int, dtype: str) -> Iterator[Row]:
    import torch

    x, y = torch.randn((2, size), dtype=getattr(torch, dtype), device="cuda").unbind()
    kept = torch.rand(size, device="cuda") < 0.95
    holes = x.where(kept, torch.nan)
    bins = int(size**0.5)
    keys, out = torch.randint(bins, (size,), device="cuda"), x.new_zeros(bins)
    matrix, windows = x[: bins * bins].view(bins, bins), x.unfold(0, WINDOW, 1)

    for name in ONE_INPUT:
        yield name, bind(getattr(reckon, name), x), [bind(getattr(torch, name), x)]
        peer = getattr(torch, "nan" + name, getattr(torch, name))
        yield "nan" + name, bind(getattr(reckon, "nan" + name), holes), [bind(peer, holes)]
    for name in ONE_INPUT[:6]:
        peer = getattr(torch, "a" + name if name in ("min", "max") else name)
        yield (
            "move_" + name,
            bind(getattr(reckon, "move_" + name), x, WINDOW),
            [bind(peer, windows, 1)],
        )
    for axis, lines in enumerate(("columns", "rows")):
        yield "sum of " + lines, bind(reckon.sum, matrix, axis), [bind(torch.sum, matrix, axis)]
    yield "sum where", bind(reckon.sum, x, where=kept), [lambda: x.where(kept, 0).sum()]
    yield "var correction 1.5", bind(reckon.var, x, ddof=1.5), [bind(torch.var, x, correction=1.5)]
    narrow = x.float() if dtype == "float64" else x.bfloat16()
    calls = [bind(each.sum, narrow, dtype=x.dtype) for each in (reckon, torch)]
    yield "sum wider", calls[0], calls[1:]
    for order in (2, 1, inf, 0):
        calls = [bind(each.vector_norm, x, ord=order) for each in (reckon, torch.linalg)]
        yield f"vector_norm {order}", calls[0], calls[1:]
    pair = torch.stack([x, y])
    yield "vecdot", bind(reckon.vecdot, x, y), [bind(torch.dot, x, y)]
    yield "covariance", bind(reckon.covariance, x, y), [bind(torch.cov, pair)]
    yield "correlation", bind(reckon.correlation, x, y), [bind(torch.corrcoef, pair)]
    yield "weighted_mean", bind(reckon.weighted_mean, x, y), [lambda: x.dot(y) / y.sum()]
    yield "cumulative_sum", bind(reckon.cumulative_sum, x), [bind(torch.cumsum, x, 0)]
    yield "totals", bind(reckon.totals, x), [lambda: x.var().item()]
    for name, given in {
        "matmul": (matrix, matrix),
        "exp": (x,),
        "tanh": (x,),
        "softmax": (matrix, 1),
        "log_softmax": (matrix, 0),
        "logsumexp": (matrix, 1),
    }.items():
        yield name, bind(getattr(reckon, name), *given), [bind(getattr(torch, name), *given)]

    def deterministic(call: Call) -> Call:
        def run() -> None:
            torch._C._set_deterministic_algorithms(True)
            call()
            torch._C._set_deterministic_algorithms(False)

        return run

    def group(values: torch.Tensor, how: str) -> object:
        return out.new_zeros(bins).scatter_reduce_(0, keys, values, how, include_self=False)

    peer = deterministic(bind(out.index_add_, 0, keys, x))
    yield "scatter_add", bind(reckon.scatter_add, out, keys, x), [peer]
    yield "group_count", bind(reckon.group_count, keys, bins), [bind(torch.bincount, keys)]
    for name, peer in {
        "sum": lambda: out.new_zeros(bins).index_add_(0, keys, x),
        "mean": bind(group, x, "mean"),
        "var": lambda: (group(x, "mean"), group(x * x, "mean")),
        "std": lambda: (group(x, "mean"), group(x * x, "mean")),
        "min": bind(group, x, "amin"),
        "max": bind(group, x, "amax"),
    }.items():
        ours = bind(getattr(reckon, "group_" + name), x, keys, bins)
        yield "group_" + name, ours, [deterministic(peer)]


def rows_beside_dask(size: int, dtype: str) -> Iterator[Row]:
    """The chunks have 50 MB, and are in memory."""
    import dask.array

    rng = np.random.default_rng(1)
    field = rng.standard_normal((size // 250**2, 250, 250), dtype)  # type: ignore[call-overload]
    for layer in field:
        layer[rng.random(layer.shape) < 0.05] = np.nan
    x = dask.array.from_array(field, chunks=(50e6 // field[0].nbytes, -1, -1), name=False).persist()
    del field
    for name in ("nanmean", "nanvar", "nanmax"):
        for axis in (None, 0, (1, 2)):
            calls = [getattr(each, name)(x, axis).compute for each in (reckon, dask.array)]
            yield f"{name} axis={axis}", calls[0], calls[1:]


def sweep(
    rows_of: Callable[[int, str], Iterator[Row]], sizes: list[int], pattern: str, wait: Call
) -> None:
    found = []
    for size in sizes:
        for dtype in ("float32", "float64"):
            for name, ours, peers in rows_of(size, dtype):
                if re.search(pattern, row := f"{name}, {dtype}, {size}"):
                    own, *others = median_seconds([ours, *peers], wait)
                    found.append((min(others) / own, row, own, min(others)))
    for ratio, row, own, peer in sorted(found):
        print(f"{ratio:6.2f}  {row}: {own * 1e6:,.1f} us against {peer * 1e6:,.1f}")


def main(mode: str, pattern: str = "") -> None:
    if mode == "cpu":
        sweep(rows_beside_numpy, [100, 11_000, 9_700_000], pattern, int)
    elif mode == "dask":
        sweep(rows_beside_dask, [250_000_000], pattern or "float64", int)
    else:
        import torch

        wait = torch.cuda.synchronize
        if mode == "gpu":
            sweep(rows_beside_pytorch, [1_100, 97_000, 25_000_000], pattern, wait)
        else:
            rows = rows_beside_pytorch(10_000, "float32")
            for seconds, name in sorted(
                (seconds_for(ours, 1, wait), name) for name, ours, _ in rows
            ):
                print(f"{seconds:6.3f} s  {name}")


if __name__ == "__main__":
    if not (2 <= len(sys.argv) <= 3 and sys.argv[1] in ("cpu", "gpu", "dask", "first")):
        sys.exit(__doc__)
    main(*sys.argv[1:])
