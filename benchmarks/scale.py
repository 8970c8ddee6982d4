"""How selection grows with the data and with the history."""

import time
from functools import partial

import numpy as np

import critickit as ck
from benchmarks.measure import measure
from critickit.core.arrays import Floats
from critickit.steps import snapshot

JUMPS = 21


def select(steps: int, data: Floats) -> tuple[float, list[float]]:
    """The time to pick, and then that of each jump to a random step, with its reasons."""
    started, sel = time.perf_counter(), ck.Selection(data)
    sel.add_prototypes(steps)
    times = [time.perf_counter()]
    for step in np.random.default_rng(0).integers(1, steps, JUMPS):
        sel.goto(step)
        now = snapshot(sel)
        if now.reason is None or now.coverage.mmd2 != now.steps[step - 1].mmd2:
            raise SystemExit(f"Step {step} did not come back as it was.")
        times.append(time.perf_counter())
    return times[0] - started, np.diff(times).tolist()


def main() -> None:
    print("| Data | Prototypes | Time | Peak memory | A jump: median | Slowest |")
    print("|---|--:|--:|--:|--:|--:|")
    for rows, columns, steps in [
        (10**4, 64, 50),
        (10**5, 64, 50),
        (10**4, 8, 1000),
        (10**4, 8, 3000),
        (10**6, 2, 1000),
    ]:
        run = measure(partial(select, steps), rows, columns)
        seconds, jumps = run.answer
        cost = f"{seconds:.3g} s | {run.megabytes:,.0f} MB"
        jump = f"{np.median(jumps) * 1000:,.0f} ms | {max(jumps) * 1000:,.0f} ms"
        print(f"| {rows:,} × {columns} | {steps:,} | {cost} | {jump} |", flush=True)
