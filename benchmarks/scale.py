"""How selection grows with the data, and what an estimated kernel mean costs in quality."""

from functools import partial

import critickit as ck
from benchmarks.measure import clusters, measure
from critickit.core.arrays import Floats

#: What "auto" samples at a million rows, tried at a size where the exact answer is affordable.
ROWS, SAMPLED = 100_000, 15_000


def select(steps: int, data: Floats) -> None:
    ck.Selection(data).add_prototypes(steps)


def quality(columns: int) -> str:
    data = clusters(ROWS, columns)
    exact, estimated = (ck.Selection(data, subsample=rows) for rows in (None, SAMPLED))
    for sel in (exact, estimated):
        sel.add_prototypes(50)
    best, floor = exact.history.mmd2[-1].item() ** 0.5, estimated.history.attrs["noise_floor"]
    exact.goto(0)
    for position in estimated.prototypes.position.values:
        exact.pick(position=position)
    true, bound = exact.history.mmd2[-1].item() ** 0.5, 1.1 * best + 2 * floor
    if true > bound:
        raise SystemExit(f"In {columns} dimensions the true MMD {true:.4f} is above {bound:.4f}.")
    return f"| {columns} | {best:.4f} | {true:.4f} | {floor:.4f} | {bound:.4f} |"


def main() -> None:
    print("| Data | Prototypes | Time | Peak memory | The data alone |\n|---|--:|--:|--:|--:|")
    for rows, columns, steps in [
        (10**4, 64, 50),
        (10**5, 64, 50),
        (10**6, 64, 50),
        (10**6, 2, 1000),
    ]:
        run = measure(partial(select, steps), rows, columns)
        cost = f"{run.seconds:.3g} s | {run.megabytes:,.0f} MB | {rows * columns * 8 / 1e6:,.0f} MB"
        print(f"| {rows:,} × {columns} | {steps:,} | {cost} |", flush=True)

    print("\n| Dimensions | Exact picks | Estimated picks | Noise floor f | 1.1 × exact + 2f |")
    print("|--:|--:|--:|--:|--:|")
    for columns in (2, 64):
        print(quality(columns), flush=True)
