"""``std_error`` against the true spread of the estimate, over many samples of one kind."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

import critickit as ck
from benchmarks.related_rows import KINDS, Random, linked, plain

#: The spread is known to about 5% from these. An error bar costs more, and varies less.
SAMPLES, WITH_ERROR_BARS = 200, 40
RELATED = ("series, φ = 0.9, no dates", "random walks", "a panel", "customers", "copies")


def normal(random: Random, link: float, rows: int = 1000) -> pd.DataFrame:
    return linked(plain(random.normal(size=(rows, 3))), link)


def classes(random: Random, count: int) -> pd.DataFrame:
    table = normal(random, 0.6)
    return table.apply(lambda column: pd.cut(column.clip(-2, 2), count, labels=False).astype(str))


def related(random: Random, kind: str) -> pd.DataFrame:
    return linked(KINDS[kind](random), 0.6)


CASES: dict[str, Callable[[Random], pd.DataFrame]] = {
    "unrelated numbers": partial(normal, link=0),
    "linked numbers": partial(normal, link=0.6),
    "closely linked numbers": partial(normal, link=5),
    "log-normal numbers": lambda random: normal(random, 1).transform(np.exp),
    "rounded numbers": lambda random: normal(random, 1).round(1),
    "200 rows": partial(normal, link=0.6, rows=200),
    "3 × 3 classes": lambda random: classes(random, 3).radd("class "),
    "10 × 10 classes": lambda random: classes(random, 10).radd("class "),
    **{kind: partial(related, kind=kind) for kind in RELATED},
}


def ratio(sample: Callable[[Random], pd.DataFrame]) -> float:
    tables = [sample(np.random.default_rng(seed)) for seed in range(SAMPLES)]
    estimate = partial(ck.mutual_information, "x", "y")
    spread = np.std([estimate(data=table).mi for table in tables], ddof=1)
    errors = [estimate(data=table, std_error=True).std_error for table in tables[:WITH_ERROR_BARS]]
    return float(np.mean(errors) / spread)


def main() -> None:
    warnings.simplefilter("ignore", ck.DataWarning)
    print("| Rows | Mean error bar over the true spread |\n|---|--:|")
    for name, sample in CASES.items():
        print(f"| {name} | {ratio(sample):.2f} |", flush=True)
