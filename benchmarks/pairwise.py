"""Estimates of everyday sizes beside their peers: ``python -m benchmarks.pairwise``."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import ennemi
import npeet_plus
import numpy as np
from sklearn.feature_selection import mutual_info_regression

import critickit as ck

#: Every peer adds noise of 1e-10, which moves a few counts by one.
AGREEMENT = 1e-3


def race(
    case: str, ours: Callable[..., Any], peer: str, theirs: Callable[[], Any], runs: int
) -> None:
    """The best of some runs with default settings, taken in turns.

    With ``textbook=True`` the answers must agree, once they are clipped at 0 as scikit-learn's are.
    """
    answers = [np.nan_to_num(each).clip(min=0) for each in (ours(textbook=True).values, theirs())]
    if np.abs(answers[0] - answers[1]).max() > AGREEMENT:
        raise SystemExit(f"The answers differ for {case}.")
    times = np.empty((runs, 2))
    for run, side in np.ndindex(runs, 2):
        started = time.perf_counter()
        (ours, theirs)[side]()
        times[run, side] = time.perf_counter() - started
    own, other = 1000 * times.min(axis=0)
    print(f"| {case} | {own:,.1f} ms | {peer} | {other:,.1f} ms | {other / own:.1f}× |", flush=True)


def main() -> None:
    random = np.random.default_rng(0)
    table = random.normal(size=(2000, 300))
    target = table[:, :5].sum(axis=1) + random.normal(size=2000)
    # Standardised already, since npeet-plus does not scale.
    x, y = (each[:1000, None] / each[:1000].std() for each in (table[:, 0], target))
    square = table[:1000, :30] + table[:1000, 30:31]

    print("| k = 3 | critickit | Peer | Its time | Ratio |\n|---|--:|---|--:|--:|")
    race(
        "One estimate, 1,000 rows",
        lambda **options: ck.mutual_information(x, y, **options)["mi"],
        "npeet-plus",
        lambda: npeet_plus.mi(x, y, k=3, base=np.e),
        runs=30,
    )
    race(
        "Every pair of 30 columns, 1,000 rows",
        partial(ck.pairwise_mi, square),
        "ennemi",
        lambda: ennemi.pairwise_mi(square, k=3),
        runs=3,
    )
    race(
        "300 columns against a target, 2,000 rows",
        partial(ck.pairwise_mi, table, target),
        "scikit-learn, two jobs",
        lambda: mutual_info_regression(table, target, n_neighbors=3, n_jobs=2),
        runs=4,
    )


if __name__ == "__main__":
    main()
