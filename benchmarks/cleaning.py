"""How long each kind of step takes in a large cleaning, from the gesture to the packed screen."""

import time
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

import critickit as ck
from benchmarks.measure import measure
from critickit.core.arrays import Floats


def spoilt(data: Floats) -> pd.DataFrame:
    """A code for missing in a fifth of three columns, and typos in a fourth."""
    random, rows = np.random.default_rng(0), len(data)
    table = pd.DataFrame((50 + 5 * data).round(2)).rename(columns=str)
    for name in ("1", "2", "3"):
        table.loc[random.random(rows) < 0.2, name] = -9999
    towns = ["Leeds", "Bristol", "Cardiff", "Glasgow", "Leedss", "Bristl"]
    table["0"] = random.choice(towns, rows, p=[0.2499] * 4 + [0.0002] * 2)
    return table


def timings(data: Floats) -> tuple[int, dict[str, float]]:
    warnings.simplefilter("ignore", ck.DataWarning)
    table, seconds = spoilt(data), {}

    def timed(name: str, call: Callable[[], object]) -> None:
        started = time.perf_counter()
        call()
        seconds[name] = time.perf_counter() - started

    widgets = []
    timed("the audit and the first screen", lambda: widgets.append(ck.CleaningWidget(table)))
    (widget,) = widgets
    work = widget.cleaning
    count = work.findings.sizes["finding"]
    timed("accept one", lambda: work.accept([0]))
    timed("accept all", lambda: work.accept(np.arange(count)))
    timed("choose another", lambda: setattr(widget, "focused", work.findings.position[-1]))
    timed("edit", lambda: work.edit(position=7, feature="0", value="York"))
    timed("drop 10,000", lambda: work.drop(position=np.arange(10_000)))
    timed("undo", work.undo)
    timed("table", lambda: work.table)
    timed("changes", lambda: work.changes)
    timed("to_code", work.to_code)
    timed("reject all", lambda: work.reject(np.arange(count)))
    return count, seconds


def main() -> None:
    run = measure(timings, 100_000, 30)
    count, seconds = run.answer
    print(f"100,000 × 30 with {count:,} findings: {run.megabytes:.0f} MB")
    for name, taken in seconds.items():
        print(f"{name:>32}: {taken:.2f} s")


if __name__ == "__main__":
    main()
