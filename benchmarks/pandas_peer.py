"""Adds the times of pandas' rolling statistics to a CPU run's JSON.

Usage: pandas_peer.py CPU.json
"""

import re
import sys
import timeit
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from peers import ELEMENT_BYTES, REPETITIONS, add_peer


def measure(work: str, element: str, count: int) -> Iterator[tuple[str, float]]:
    moving = re.fullmatch(r"cpu_moving_(mean|stddev)_(\d+)", work)
    if moving is None:
        return
    values = np.random.default_rng(1).standard_normal(count).astype(f"f{ELEMENT_BYTES[element]}")
    rolling = pd.Series(values).rolling(int(moving[2]))
    call = rolling.mean if moving[1] == "mean" else rolling.std
    for seconds in timeit.repeat(call, number=1, repeat=REPETITIONS + 1)[1:]:
        yield "pandas", seconds


if __name__ == "__main__":
    add_peer(Path(sys.argv[1]), ("pandas", pd.__version__), measure)
