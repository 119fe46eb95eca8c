"""Adds PyTorch's times to a GPU run's JSON, for each row that PyTorch can compute.

Usage: pytorch_peer.py GPU.json
As in those rows, the result stays on the device. The host waits once for every ten calls, or for
each call with keys.
"""

import math
import re
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from peers import REPETITIONS, add_peer, axes_row

CALLS = 10
METHODS = {"sums": "sum", "norms": "norm", "variances": "var", "scans": "cumsum"}


def call_for(work: str, x: torch.Tensor) -> Callable[[], object] | None:
    if re.fullmatch(r"(variance|summarize)(_distant)?", work):
        if work.endswith("_distant"):
            x += 1e6
        return lambda: x.var()
    if work == "norm" and x.element_size() == 2:
        return lambda: torch.linalg.vector_norm(x)
    if row := axes_row(work):
        along = getattr(x.view(row.shape).permute(row.order), row.reduction)
        return lambda: along(dim=row.reduced)
    if shares := re.fullmatch(r"(softmax|log_softmax)_rows_(\d+)", work):
        form, rows = getattr(torch, shares[1]), x.view(-1, int(shares[2]))
        return lambda: form(rows, dim=1)
    if work == "scan_normal":
        return lambda: x.cumsum(dim=0)
    lines = re.fullmatch(r"(row|column)_(sums|norms|variances|scans)_(\d+)", work)
    if lines is None:
        return None
    width = int(lines[3])
    matrix = x[: len(x) // width * width].view(-1, width)
    reduce = getattr(matrix, METHODS[lines[2]])
    return lambda: reduce(dim=1 if lines[1] == "row" else 0)


def keyed_call_for(work: str, x: torch.Tensor) -> Callable[[], object] | None:
    """Returns a call of index_add, on keys like those of keys.cuh."""
    keyed = re.fullmatch(r"key_(?:sums|rows_(\d+))_(uniform|skewed|sorted)_(\d+)", work)
    if keyed is None:
        return None
    source = x.view(-1, int(keyed[1])) if keyed[1] else x
    bins = int(keyed[3])
    u = torch.rand(len(source), dtype=torch.float64, device="cuda")
    if keyed[2] == "sorted":
        u = u.sort().values
    keys = (u * math.log1p(bins)).expm1() if keyed[2] == "skewed" else u * bins
    index = keys.int().clamp(max=bins - 1)
    out = x.new_empty((bins, *source.shape[1:]))
    return lambda: out.zero_().index_add_(0, index, source)


def seconds_for(call: Callable[[], object], calls: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        call()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / calls


def times_for(work: str, x: torch.Tensor) -> Iterator[tuple[str, float]]:
    """Yields the contender and the seconds of each repetition."""
    keyed = keyed_call_for(work, x)
    call = keyed or call_for(work, x)
    if call is None:
        return
    for deterministic in (False, True) if keyed else (False,):
        torch.use_deterministic_algorithms(deterministic)
        seconds_for(call, 1)
        for _ in range(REPETITIONS):
            yield (
                "pytorch_deterministic" if deterministic else "pytorch",
                seconds_for(call, 1 if keyed else CALLS),
            )


def main(path: Path) -> None:
    def measure(work: str, element: str, count: int) -> Iterator[tuple[str, float]]:
        return times_for(work, torch.randn(count, dtype=getattr(torch, element), device="cuda"))

    add_peer(path, ("pytorch", str(torch.__version__)), measure)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
