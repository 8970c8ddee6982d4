"""Timing and memory, each in a process of its own."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from critickit.core.arrays import Floats


@dataclass(frozen=True)
class Run:
    answer: Any
    seconds: float
    #: The whole process at its peak: Python, the libraries and the data included.
    megabytes: float


def clusters(rows: int, columns: int) -> Floats:
    """Eight overlapping Gaussian clusters, made with no temporary as large as the result."""
    random = np.random.default_rng(0)
    data = random.normal(size=(rows, columns))
    for number, centre in enumerate(random.normal(size=(8, columns))):
        data[number::8] += centre
    return data


def measure(work: Callable[[Floats], Any], rows: int, columns: int, repeats: int = 1) -> Run:
    """The shortest of ``repeats`` runs of ``work`` on ``clusters(rows, columns)``."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(_measure, work, rows, columns, repeats).result()


def _measure(work: Callable[[Floats], Any], rows: int, columns: int, repeats: int) -> Run:
    data, times = clusters(rows, columns), []
    for _ in range(repeats):
        started = time.perf_counter()
        answer = work(data)
        times.append(time.perf_counter() - started)
    return Run(answer, min(times), _peak_bytes() / 1e6)


def _peak_bytes() -> int:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # On Linux, getrusage would give the parent's peak where that is higher.
    return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
