"""False alarms and power of every null: ``python -m benchmarks.calibration [trials]``.

These are the cases of independent rows, and of series with an option. `related_rows` has the rest.
"""

import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import critickit as ck
from benchmarks import related_rows
from critickit.core.arrays import Floats

TRIALS = 200
#: The fewest with which a p-value can reach 5%. The test is as valid as with more.
PERMUTATIONS = 19
#: Steps that a series takes before its first row, so that it has forgotten where it began.
RUN_IN = 200

#: A normal column as each kind of variable.
KINDS: dict[str, Callable[[Floats], Any]] = {
    "numbers": lambda values: values,
    "classes": lambda values: values > 0,
    "rare class": lambda values: values > 1.65,
    "ratings": lambda values: np.digitize(values, [-1.2, -0.4, 0.4, 1.2]),
    "four classes": lambda values: pd.Categorical(np.digitize(values, [-0.7, 0, 0.7])),
    "mixture": lambda values: pd.DataFrame({"sign": values > 0, "size": np.abs(values)}),
}


@dataclass(frozen=True)
class Case:
    """x and y each have noise of their own, and a true link adds x's noise to y's."""

    test: str
    x: str
    y: str
    given: str = ""
    rows: int = 200
    link: float = 0.6
    #: With a given variable, which x and y both follow: their noise, relative to its spread.
    noise: float = 1.0
    #: How much of its last value a series keeps, and how many rows later y follows x.
    memory: float = 0.0
    delay: int = 0
    options: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        given = f", given {self.given}" if self.given else ""
        return f"{self.test} | {self.x} and {self.y}{given} | {self.rows}"

    def rejects(self, seed: int, link: float) -> bool:
        random = np.random.default_rng([seed, *str(self).encode()])
        series = lfilter([1], [1, -self.memory], random.normal(size=(4, RUN_IN + self.rows)))
        series *= np.sqrt(1 - self.memory**2)
        series[1] += link * np.roll(series[0], self.delay)
        x, y, *z = series[:, RUN_IN:]
        options = {"seed": seed, **self.options}
        if self.given:
            cause = (z[0] + z[1]) / np.sqrt(2)
            x, y = cause + self.noise * x, cause + self.noise * y
            options["given"] = (
                np.transpose(z) if self.given == "numbers" else KINDS[self.given](cause)
            )
            if self.given in ("classes", "ratings"):  # they follow the classes, and nothing finer
                level = options["given"] - options["given"].mean()
                x, y = x - cause + level / 2, y - cause + level / 2
        function: Any = ck.transfer_entropy if "past" in options else ck.mutual_information
        # The first three of the permutations settle most true nulls, at a fifth of the cost.
        for count in (PERMUTATIONS,) if link else (3, PERMUTATIONS):
            result = function(KINDS[self.x](x), KINDS[self.y](y), permutations=count, **options)
            if result["p_value"].min() > 1 / (count + 1):
                return False
        return True


SCAN = {"lag": range(1, 21)}
CASES = [
    Case("plain", "numbers", "numbers"),
    Case("plain", "numbers", "rare class"),
    Case("plain", "classes", "classes"),
    Case("plain", "ratings", "ratings"),
    Case("plain", "ratings", "numbers"),
    Case("plain", "mixture", "numbers"),
    Case("conditional", "numbers", "numbers", "numbers"),
    Case("conditional", "numbers", "numbers", "classes"),
    Case("conditional", "classes", "numbers", "numbers"),
    Case("conditional", "classes", "classes", "numbers"),
    Case("conditional", "ratings", "ratings", "numbers"),
    Case("conditional", "ratings", "ratings", "ratings"),
    Case("conditional", "mixture", "numbers", "mixture"),
    Case("conditional, noise 0.3", "numbers", "numbers", "numbers", noise=0.3),
    Case("conditional, noise 0.3", "classes", "classes", "numbers", noise=0.3),
    Case("conditional, noise 0.3", "four classes", "four classes", "numbers", 300, noise=0.3),
    Case(
        "conditional, noise 0.3, k = 10",
        "four classes",
        "four classes",
        "numbers",
        300,
        noise=0.3,
        options={"k": 10},
    ),
    Case("window, φ = 0.9", "numbers", "numbers", memory=0.9, options={"theiler": 5}),
    Case("lag, φ = 0.8", "numbers", "numbers", memory=0.8, delay=2, options={"lag": 2}),
    Case("lag, φ = 0.8", "classes", "ratings", memory=0.8, delay=2, options={"lag": 2}),
    Case("transfer, φ = 0.5", "numbers", "numbers", memory=0.5, delay=1, options={"past": 1}),
    Case("transfer, φ = 0.5", "ratings", "classes", memory=0.5, delay=1, options={"past": 1}),
    Case(
        "3 lags of transfer, φ = 0.5",
        "numbers",
        "numbers",
        memory=0.5,
        delay=2,
        options={"past": 1, "lag": [1, 2, 3]},
    ),
    Case("20 lags, φ = 0.5", "classes", "classes", link=1, memory=0.5, delay=7, options=SCAN),
    Case("20 lags, φ = 0.7", "numbers", "numbers", link=1, memory=0.7, delay=7, options=SCAN),
    Case("20 lags, φ = 0.9", "numbers", "numbers", link=1, memory=0.9, delay=7, options=SCAN),
]


#: For a feature step: a standard normal column as each kind of column.
COLUMNS: dict[str, Callable[[Any], Any]] = {
    "numbers": lambda values: values,
    "booleans": lambda values: values > 0,
    "rare events": lambda values: values > 1.75,
    "classes": lambda values: pd.Categorical(np.digitize(values, [-1, -0.3, 0.3, 1])),
    "ratings": lambda values: np.digitize(values, [-1, -0.3, 0.3, 1]) + 1,
}
#: The kinds of the 20 candidates, of the target, and of a column that is chosen first, if any.
STEPS = [
    ("numbers", "numbers", None),
    ("booleans", "booleans", None),
    ("rare events", "rare events", None),
    ("ratings", "ratings", None),
    ("numbers", "rare events", None),
    ("a mixture", "booleans", None),
    ("numbers", "numbers", "numbers"),
    ("booleans", "booleans", "numbers"),
    ("classes", "booleans", "classes"),
    ("a mixture", "numbers", "ratings"),
]


def beats_chance(kind: str, target: str, first: str | None, effect: float, seed: int) -> Any:
    """For each of 20 columns on 300 rows. Only the first moves the target, and by ``effect``."""
    cause, error, *own = np.random.default_rng(seed).normal(size=(22, 300))
    shared = 0.6 * cause if first else 0  # later candidates follow the chosen column
    kinds = cycle(COLUMNS if kind == "a mixture" else [kind])
    table = pd.DataFrame(
        {f"x{n}": COLUMNS[next(kinds)](_scaled(shared + values)) for n, values in enumerate(own)}
    )
    if first:
        table["first"] = COLUMNS[first](cause)
    fs = ck.FeatureSelection(table, COLUMNS[target](_scaled(shared + effect * own[0] + error)))
    if first:
        fs.pick("first")
    following = fs.peek()
    return (following.gain > following.chance).values


def _scaled(values: Any) -> Any:
    return values / values.std()


def main(trials: int = TRIALS) -> None:
    warnings.simplefilter("ignore", ck.DataWarning)
    print(f"Rejections at 5% in {trials} trials, and power in an eighth as many.\n")
    print("| Test | Variables | Rows | False alarms | Power |")
    print("|---|---|--:|--:|--:|")
    for case in CASES:
        alarms = np.mean([case.rejects(seed, 0) for seed in range(trials)])
        power = np.mean([case.rejects(seed, case.link) for seed in range(trials // 8)])
        print(f"| {case} | {alarms:.1%} | {power:.0%} |", flush=True)
    print("\n| A feature step's chance | False alarms | Power |\n|---|--:|--:|")
    for kind, target, first in STEPS:
        step = partial(beats_chance, kind, target, first)
        alarms = np.mean([step(0, seed).any() for seed in range(trials)])
        power = np.mean([step(0.6, seed)[0] for seed in range(trials // 8)])
        given = f", given {first}" if first else ""
        print(f"| {kind} against {target}{given} | {alarms:.1%} | {power:.0%} |", flush=True)
    print()
    related_rows.report(trials, [])
    related_rows.cost(trials)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
