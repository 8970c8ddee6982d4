"""The calibration benchmark's cases whose rows are related. No call is given an option for that.

Alone, or for some functions: ``python -m benchmarks.related_rows trials [compare] ...``.
"""

import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from timeit import timeit
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import critickit as ck
from critickit.core.arrays import Floats

ROWS, PERMUTATIONS, LEVEL = 360, 19, 0.05
#: Steps that a series takes before its first row, so that it has forgotten where it began.
RUN_IN = 200
COLUMNS = ["x", "y", "z"]

Random = np.random.Generator


def memory(random: Random, keeps: float, rows: int = ROWS) -> Floats:
    """Three unrelated columns with a variance of 1, which keep so much of their last value."""
    shocks = random.normal(size=(RUN_IN + rows, 3)) * np.sqrt(1 - keeps**2)
    return np.asarray(lfilter([1], [1, -keeps], shocks, axis=0)[RUN_IN:])


def plain(values: Floats) -> pd.DataFrame:
    return pd.DataFrame(values, columns=COLUMNS)


def dated(values: Floats) -> pd.DataFrame:
    return plain(values).set_axis(pd.date_range("2020-01-01", periods=len(values)))


def with_absent_days(random: Random) -> pd.DataFrame:
    return dated(memory(random, 0.8, 450)).sample(ROWS, random_state=random)


def seasons(random: Random, periods: tuple[int, ...] = (12, 12, 12)) -> pd.DataFrame:
    angles = 2 * np.pi * np.arange(ROWS)[:, None] / np.array(periods) + np.arange(3)
    return dated(memory(random, 0.5) + 2 * np.sin(angles))


def sites(random: Random) -> pd.DataFrame:
    shared = memory(random, 0.8, ROWS // 3)
    parts = {
        site: dated(shared + memory(random, 0.5, ROWS // 3) / 2 + random.normal(size=3))
        for site in "abc"
    }
    return pd.concat(parts)


def panel(random: Random) -> pd.DataFrame:
    steps = [memory(random, 0.6, 6) + 1.5 * random.normal(size=3) for _ in range(ROWS // 6)]
    rows = np.arange(ROWS)
    return plain(np.vstack(steps)).assign(firm=[f"f{n}" for n in rows // 6], year=2000 + rows % 6)


def customers(random: Random) -> pd.DataFrame:
    ids = np.repeat(np.arange(80), random.geometric(80 / ROWS, 80))
    values = random.normal(size=(80, 3))[ids] + random.normal(size=(len(ids), 3)) / 3
    return plain(values).assign(customer_id=ids)


def copies(random: Random) -> pd.DataFrame:
    return plain(random.normal(size=(ROWS, 3))[random.integers(ROWS // 2, size=ROWS)])


KINDS: dict[str, Callable[[Random], pd.DataFrame]] = {
    "series, φ = 0.9, no dates": lambda random: plain(memory(random, 0.9)),
    "series, shuffled, days absent": with_absent_days,
    "random walks": lambda random: dated(memory(random, 0).cumsum(axis=0)),
    "trends": lambda random: dated(memory(random, 0.5) + np.linspace(0, 5, ROWS)[:, None]),
    "seasons": seasons,
    "unlike seasons": partial(seasons, periods=(12, 7, 5)),
    "three sites": sites,
    "a panel": panel,
    "customers": customers,
    "copies": copies,
}


def rejects(test: Callable[[int], Any]) -> bool:
    """The first three of the permutations settle most true nulls, at a fifth of the cost."""
    return all(float(test(count)) <= 1 / (count + 1) for count in (3, PERMUTATIONS))


def linked(table: pd.DataFrame, link: float) -> pd.DataFrame:
    return table.assign(y=table.y + link * table.x)


def mutual(table: pd.DataFrame, link: float, given: str | None = None) -> bool:
    data = linked(table, link)
    if given:
        data = data.assign(x=data.x + data.z, y=data.y + data.z)
    return rejects(
        lambda count: (
            ck.mutual_information("x", "y", data=data, given=given, permutations=count).p_value
        )
    )


def pairwise(table: pd.DataFrame, link: float) -> bool:
    data = linked(table, link)
    return rejects(
        lambda count: ck.pairwise_mi(data, "y", features=["x"], permutations=count).p_value[0]
    )


def transfer(table: pd.DataFrame, link: float) -> bool:
    if isinstance(table.index, pd.DatetimeIndex):
        before = table.x.shift(freq="D").reindex(table.index)
    elif isinstance(table.index, pd.MultiIndex):
        before = table.x.groupby(level=0).shift()
    elif keys := [name for name in ("firm", "customer_id") if name in table]:
        before = table.x.groupby(table[keys[0]]).shift()
    else:
        before = table.x.drop_duplicates().shift().set_axis(table.x.drop_duplicates())[table.x]
    data = table.assign(y=table.y + link * np.nan_to_num(before))
    return rejects(lambda n: ck.transfer_entropy("x", "y", data=data, permutations=n).p_value)


def features(table: pd.DataFrame, link: float) -> bool:
    """With a link, whether x beats chance. Without one, whether any column does."""
    first = ck.FeatureSelection(linked(table, link), "y", features=["x", "z"]).peek()
    beats = first.gain > first.chance
    return bool(beats.sel(feature="x") if link else beats.any())


def comparison(table: pd.DataFrame, link: float) -> bool:
    """Half of the groups or records against the others, or the later time against the earlier."""
    if keys := [name for name in ("firm", "customer_id") if name in table]:
        later = table[keys[0]].factorize()[0] % 2 == 1
    elif table.duplicated().any():
        later = table.x.to_numpy() * 1e6 % 1 < 0.5
    else:
        times = table.index.get_level_values(-1).factorize(sort=True)[0]
        later = times > times.max() / 2
    after = table[later].assign(x=table.x[later] + link * table.x.std())
    return float(ck.compare(table[~later], after, permutations=99).p_value) <= LEVEL


def failures(table: pd.DataFrame, link: float) -> bool:
    """The model's error follows y, and with a link it is larger where x is high."""
    error = table.y
    if isinstance(table.index, pd.MultiIndex):  # that one of a few sites is the worst is true
        error = error - error.groupby(level=0).transform("mean")
    loss = np.exp(error / error.std() / 2 + link * (table.x > table.x.quantile(0.7)))
    found = ck.failures(table.drop(columns="y"), loss=loss.to_numpy(), features=["x", "z"])
    return bool(found.sizes["group"])


@dataclass(frozen=True)
class Question:
    ask: Callable[[pd.DataFrame, float], bool]
    link: float
    #: The kinds of rows on which it is asked.
    kinds: tuple[str, ...]

    def rate(self, kind: str, link: float, trials: int) -> float:
        tables = (KINDS[kind](np.random.default_rng([n, *kind.encode()])) for n in range(trials))
        return float(np.mean([self.ask(table, link) for table in tables]))


#: Elsewhere the null hypothesis is false: a shared season is dependence, and a trend a change.
BARE, PATCHY = "series, φ = 0.9, no dates", "series, shuffled, days absent"
OTHERS = ("unlike seasons", "a panel", "customers", "copies")
QUESTIONS = {
    "mutual_information": Question(mutual, 0.6, (BARE, "three sites", "random walks", *OTHERS)),
    "with given": Question(partial(mutual, given="z"), 0.6, (BARE, *OTHERS)),
    "pairwise_mi": Question(pairwise, 0.6, (PATCHY, "trends", *OTHERS)),
    "transfer_entropy": Question(transfer, 0.6, tuple(k for k in KINDS if k != "unlike seasons")),
    "FeatureSelection": Question(features, 0.6, (BARE, "random walks", *OTHERS)),
    "compare": Question(comparison, 1.5, (BARE, "three sites", "seasons", *OTHERS[1:])),
    "failures": Question(failures, 1.0, (PATCHY, "three sites", *OTHERS)),
}


def cost(trials: int) -> None:
    """What the search costs independent rows, against a call that is told that they are."""
    told: dict[str, Any] = {"groups": False, "time": False}
    tables = [linked(plain(memory(np.random.default_rng(n), 0, 200)), 0.5) for n in range(trials)]
    ask = partial(ck.mutual_information, "x", "y")
    same = sum(bool(ask(data=each).mi == ask(data=each, **told).mi) for each in tables)
    print(f"\nIndependent rows get the very same estimate in {same} of {trials} trials.")
    for rows, repeats in ((1000, 100), (100_000, 7)):
        table = linked(plain(memory(np.random.default_rng(0), 0, rows)), 0.5)
        calls = partial(ask, data=table), partial(ask, data=table, **told)
        seconds = [[timeit(each, number=1) for each in calls] for _ in range(repeats)]
        sought, spared = np.min(seconds, axis=0)
        print(f"The search adds {sought / spared - 1:.0%} to the time of {rows:,} of them.")


def report(trials: int, names: list[str]) -> None:
    print("| Function | Rows | False alarms | Power |\n|---|---|--:|--:|")
    rates = []
    for name in names or QUESTIONS:
        question = QUESTIONS[name]
        for kind in question.kinds:
            rates.append(question.rate(kind, 0, trials))
            power = question.rate(kind, question.link, trials // 8)
            print(f"| {name} | {kind} | {rates[-1]:.1%} | {power:.0%} |", flush=True)
    print(f"\nFalse alarms average {np.mean(rates):.1%}, and reach {max(rates):.1%}.")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ck.DataWarning)
    report(int(sys.argv[1]), sys.argv[2:])
