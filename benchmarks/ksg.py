"""KSG1 against scikit-learn, ennemi and npeet-plus: ``python -m benchmarks.ksg``."""

import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial

import ennemi
import npeet_plus
import numpy as np
from sklearn.feature_selection import mutual_info_regression

import critickit as ck
from critickit.core.arrays import Floats

K = 3
#: Every peer adds noise of 1e-10, which moves a few counts by one.
AGREEMENT = 1e-4
ENOUGH_SECONDS = 3

TOOLS: dict[str, Callable[[Floats, Floats], float]] = {
    # In many columns the defaults choose a view, which is other work than the peers do.
    "critickit": lambda x, y: float(ck.mutual_information(x, y, textbook=x.shape[1] > 1)["mi"]),
    "scikit-learn": lambda x, y: mutual_info_regression(x, y[:, 0], n_neighbors=K)[0],
    "ennemi": lambda x, y: ennemi.estimate_mi(y[:, 0], x[:, 0], k=K).item(),
    "npeet-plus": lambda x, y: npeet_plus.mi(x, y, k=K, base=np.e),
}
#: Rows, columns on each side, and the tools that take that many columns.
CASES = [
    (1000, 1, list(TOOLS)),
    (100_000, 1, list(TOOLS)),
    (1_000_000, 1, list(TOOLS)),
    (30_000, 3, ["critickit", "npeet-plus"]),
    (10_000, 10, ["critickit", "npeet-plus"]),
]


def correlated(rows: int, columns: int) -> tuple[Floats, Floats]:
    """Standardised already, since npeet-plus does not scale."""
    x, noise = np.random.default_rng(0).normal(size=(2, rows, columns))
    y = 0.6 * x + 0.8 * noise
    return x / x.std(axis=0), y / y.std(axis=0)


def best_time(work: Callable[[], float]) -> tuple[float, float]:
    """The answer and the shortest of the runs that fit in a few seconds."""
    times: list[float] = []
    while len(times) < 200 and sum(times) < ENOUGH_SECONDS:
        started = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - started)
    return answer, min(times)


def compare(rows: int, columns: int, tools: list[str]) -> dict[str, float]:
    """Each tool's seconds, provided that all give the textbook's answer."""
    x, y = correlated(rows, columns)
    runs = {name: best_time(partial(TOOLS[name], x, y)) for name in tools}
    answers = {name: answer for name, (answer, _) in runs.items()}
    answers["critickit"] = float(ck.mutual_information(x, y, textbook=True)["mi"])
    if np.ptp(list(answers.values())) > AGREEMENT:
        raise SystemExit(f"The answers differ on {rows:,} rows: {answers}")
    return {name: seconds for name, (_, seconds) in runs.items()}


def peak_megabytes(rows: int) -> float:
    """What numpy allocates. The k-d tree's nodes are not traced."""
    x, y = correlated(rows, 1)
    tracemalloc.start()
    TOOLS["critickit"](x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    warnings.simplefilter("ignore", ck.DataWarning)  # 10,000 rows are too few for 20 dimensions
    print(f"| KSG1, k = {K} | {' | '.join(TOOLS)} | Against the fastest peer |")
    print("|---" + "|--:" * (len(TOOLS) + 1) + "|")
    ours = []
    for rows, columns, tools in CASES:
        seconds = compare(rows, columns, tools)
        cells = [f"{seconds[name]:.3g} s" if name in seconds else "" for name in TOOLS]
        ours.append(seconds.pop("critickit"))
        ratio = min(seconds.values()) / ours[-1]
        case = f"{columns} + {columns} dimensions, {rows:,} rows"
        print(f"| {case} | {' | '.join(cells)} | {ratio:.1f}× |", flush=True)

    small, large = (peak_megabytes(rows) for rows, _, _ in CASES[1:3])
    print(
        f"\nAt ten times the rows, in 1 + 1 dimensions, time grows {ours[2] / ours[1]:.1f}× and "
        f"the peak memory of arrays {large / small:.1f}× ({small:.0f} MB to {large:.0f} MB)."
    )


if __name__ == "__main__":
    main()
