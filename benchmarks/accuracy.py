"""Default estimates on problems with known answers: ``python -m benchmarks.accuracy``.

Each tool is called as its manual shows, with classes declared as such and no other option. A tool
that has no form for a problem has no figure.
"""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import ennemi
import npeet_plus
import numpy as np
import pandas as pd
from scipy import stats
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression

import critickit as ck
from critickit.core.arrays import Floats

ROWS, SAMPLES = 2000, 5
#: A mean estimate is right within this share of the truth, or this many nats.
SHARE, NATS = 0.1, 0.03


@dataclass(frozen=True)
class Problem:
    name: str
    x: Any
    y: Any
    truth: float
    #: The sides that hold the codes of classes: "", "y" or "xy".
    classes: str = ""

    @property
    def one_column_each(self) -> bool:
        return bool(self.x.ndim == self.y.ndim == 1)


def gaussian(rho: float) -> float:
    return float(-np.log1p(-(rho**2)) / 2)


def through_noise(signal: Callable[[Floats], Floats], deviation: float) -> float:
    """I(x; signal(x) + noise) = h(y) − h(noise), with y's density by quadrature over x."""
    normals = stats.norm.ppf(stats.qmc.Sobol(4, seed=0).random(2**14))
    centres = signal(normals)
    grid, step = np.linspace(centres.min() - 3, centres.max() + 3, 1500, retstep=True)
    density = np.array([stats.norm.pdf(at, centres, deviation).mean() for at in grid])
    return float(stats.entropy(density) + np.log(step) - stats.norm.entropy(scale=deviation))


SIGNALS: dict[str, Callable[[Floats], Floats]] = {
    "A wave": lambda x: np.sin(3 * x[:, 0]),
    "A product": lambda x: x[:, 0] * x[:, 1],
    "A radius": lambda x: np.hypot(x[:, 0], x[:, 1]),
    "The greatest of four": lambda x: x[:, :4].max(axis=1),
}
NOISE = 0.4
SIGNAL_TRUTHS = {name: through_noise(signal, NOISE) for name, signal in SIGNALS.items()}


def one_column(random: np.random.Generator) -> Iterator[Problem]:
    x, noise = random.normal(size=(2, ROWS))
    y, truth = 0.9 * x + np.sqrt(0.19) * noise, gaussian(0.9)
    yield Problem("Normal, ρ = 0.9", x, y, truth)
    yield Problem("with one outlier", np.r_[1000, x[1:]], y, truth)
    cauchy = stats.cauchy.ppf(stats.norm.cdf([x, y]))
    yield Problem("with Cauchy margins", cauchy[0], cauchy[1], truth)
    yield Problem("with log-normal margins", np.exp(3 * x), np.exp(3 * y), truth)
    yield Problem("rounded to 0.1", x.round(1), y.round(1), truth)
    sold = random.random(ROWS) < 0.5
    yield Problem("both 0 in half the rows", x * sold, y * sold, np.log(2) + truth / 2)
    yield Problem("Independent", x, noise, 0)


def classes(random: np.random.Generator) -> Iterator[Problem]:
    x, other = random.integers(50, size=(2, ROWS))
    yield Problem("50 × 50 classes, independent", x, other, 0, "xy")
    yield Problem("each with ten partners", x, (x + other % 10) % 50, np.log(5), "xy")
    copied = np.where(random.random(ROWS) < 0.5, x, other)
    truth = np.log(50) - stats.entropy([0.51, *[0.01] * 49])
    yield Problem("half of them copied", x, copied, truth, "xy")
    number = random.normal(size=ROWS)
    # The chance of the class is uniform, and a coin of uniform bias holds half a nat.
    label = number + random.normal(size=ROWS) > 0
    yield Problem("A class from a number", number, label * 1, np.log(2) - 0.5, "y")


def many_columns(random: np.random.Generator) -> Iterator[Problem]:
    x, idle = random.normal(size=(2, ROWS, 10))
    yield Problem("10 + 10 columns, independent", x, idle, 0)
    for count, name in (1, "one linked pair"), (3, "three"), (6, "six"):
        rho = 0.8 * (np.arange(10) < count)
        yield Problem(name, x, rho * x + np.sqrt(1 - rho**2) * idle, count * gaussian(0.8))
    common = random.normal(size=(ROWS, 1))
    yield Problem("one factor in all", x + common, idle + common, gaussian(10 / 11))
    for name, signal in SIGNALS.items():
        y = np.column_stack([signal(x) + NOISE * idle[:, 0], idle[:, 1:]])
        yield Problem(f"{name}, among 10 + 10", x, y, SIGNAL_TRUTHS[name])
    label = (x[:, 0] * x[:, 1] > 0) ^ (random.random(ROWS) < 0.1)
    truth = np.log(2) - stats.entropy([0.1, 0.9])
    yield Problem("An exclusive or, among 10", x, label * 1, truth, "y")


def ours(problem: Problem, **options: Any) -> float:
    sides = {"x": problem.x, "y": problem.y}
    x, y = (pd.Categorical(v) if side in problem.classes else v for side, v in sides.items())
    return float(ck.mutual_information(x, y, **options)["mi"])


def scikit_learn(problem: Problem) -> float:
    if not problem.one_column_each:
        return np.nan
    estimate = mutual_info_classif if problem.classes else mutual_info_regression
    counted = "x" in problem.classes
    return float(estimate(problem.x[:, None], problem.y, discrete_features=counted)[0])


def by_ennemi(problem: Problem) -> float:
    if not problem.one_column_each:
        return np.nan
    kinds = {f"discrete_{side}": side in problem.classes for side in "xy"}
    return float(ennemi.estimate_mi(problem.y, problem.x, **kinds).item())


def by_npeet(problem: Problem) -> float:
    x, y = (side.reshape(ROWS, -1) for side in (problem.x, problem.y))
    estimate = {"": npeet_plus.mi, "y": npeet_plus.micd, "xy": npeet_plus.midd}[problem.classes]
    return float(estimate(x, y, base=np.e))


TOOLS: dict[str, Callable[[Problem], float]] = {
    "critickit": ours,
    "`textbook=True`": lambda problem: ours(problem, textbook=True),
    "scikit-learn": scikit_learn,
    "ennemi": by_ennemi,
    "npeet-plus": by_npeet,
}


def main() -> None:
    warnings.simplefilter("ignore")
    samples = [
        [problem for kind in (one_column, classes, many_columns) for problem in kind(random)]
        for random in map(np.random.default_rng, range(SAMPLES))
    ]
    print(f"| Problem | True | {' | '.join(TOOLS)} |\n|---{'|--:' * (len(TOOLS) + 1)}|")
    right, tried = np.zeros((2, len(TOOLS)), int)
    for draws in zip(*samples, strict=True):
        name, truth = draws[0].name, draws[0].truth
        means = np.array([np.mean([tool(each) for each in draws]) for tool in TOOLS.values()])
        right += np.abs(means - truth) <= max(SHARE * truth, NATS)
        tried += ~np.isnan(means)
        cells = ("" if np.isnan(mean) else f"{round(mean, 2) + 0:.2f}" for mean in means)
        print(f"| {name} | {truth:.2f} | {' | '.join(cells)} |", flush=True)
    scores = " | ".join(f"{count} of {total}" for count, total in zip(right, tried, strict=True))
    print(f"| Within {SHARE:.0%} or {NATS} nats | | {scores} |")


if __name__ == "__main__":
    main()
