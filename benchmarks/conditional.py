"""The conditional test beside tigramite's CMIknn: ``python -m benchmarks.conditional [trials]``."""

import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from tigramite.independence_tests.cmiknn import CMIknn

import critickit as ck
from critickit.core.arrays import Floats

K, ROWS, LEVEL = 10, 300, 0.05
#: The fewest with which a p-value can reach the level. The test is as valid as with more.
PERMUTATIONS = 19
TRIALS = 30
#: tigramite adds noise of 1e-6, which moves a few counts by one.
AGREEMENT = 1e-3

CURVES: dict[str, Callable[[Floats], Floats]] = {
    "line": lambda z: z.sum(axis=1) / np.sqrt(z.shape[1]),
    "sine": lambda z: 1.4 * np.sin(2 * z.sum(axis=1) / np.sqrt(z.shape[1])),
    "squares": lambda z: (z**2).sum(axis=1) / np.sqrt(2 * z.shape[1]),
}


@dataclass(frozen=True)
class Case:
    """x and y follow one curve of z, and each has noise. A true link ties the two noises."""

    columns: int
    curve: str
    noise: float
    classes: str = ""  # which variable is cut into classes

    def __str__(self) -> str:
        return f"{self.columns} | {self.curve} | {self.noise} | {self.classes}"

    def sample(self, rows: int, seed: int, link: float) -> tuple[Floats, Floats, Floats]:
        random = np.random.default_rng(seed)
        z, (a, b) = random.normal(size=(rows, self.columns)), random.normal(size=(2, rows))
        if self.classes == "z":
            z = np.digitize(z, [-0.7, 0, 0.7]).astype(float)
        curve = CURVES[self.curve](z)
        x, y = curve + self.noise * a, curve + self.noise * (b + link * a)
        return (x > 0) * 1.0 if self.classes == "x" else x, y, z


CASES = [
    Case(1, "line", 1.0),
    Case(1, "sine", 0.1),
    Case(2, "squares", 0.1),
    Case(3, "line", 1.0),
    Case(3, "line", 0.1),
    Case(3, "sine", 0.1),
    Case(1, "line", 0.5, "z"),
    Case(3, "line", 0.5, "x"),
]


def ours(x: Floats, y: Floats, z: Floats, permutations: int) -> tuple[float, float]:
    discrete: Any = ["given"] if len(np.unique(z)) <= 4 else "auto"
    result = ck.mutual_information(x, y, given=z, k=K, permutations=permutations, discrete=discrete)
    return float(result["mi"]), float(result["p_value"])


def theirs(x: Floats, y: Floats, z: Floats, permutations: int) -> tuple[float, float]:
    """On standardised columns, as ``textbook=True``; otherwise its defaults, with all cores."""
    test = CMIknn(knn=K, sig_samples=permutations, transform="standardize", seed=0)
    mi, p_value = test.run_test_raw(x[:, None], y[:, None], z)[:2]
    return float(mi), float(p_value)


def rejected(test: Callable[..., tuple[float, float]], case: Case, link: float, trials: int) -> str:
    samples = (case.sample(ROWS, seed, link) for seed in range(trials))
    return f"{np.mean([test(*each, PERMUTATIONS)[1] <= LEVEL for each in samples]):.0%}"


def speed() -> None:
    sample = Case(2, "line", 1.0).sample(1000, 0, 0.3)
    times: dict[Callable[..., tuple[float, float]], list[float]] = {ours: [], theirs: []}
    x, y, z = sample
    textbook = ck.mutual_information(x, y, given=z, k=K, textbook=True)
    answers = float(textbook["mi"]), theirs(*sample, PERMUTATIONS)[0]
    if np.ptp(answers) > AGREEMENT:
        raise SystemExit(f"The estimates differ: {answers}")
    for _ in range(3):  # in turns
        for test, seconds in times.items():
            started = time.perf_counter()
            test(*sample, 199)
            seconds.append(time.perf_counter() - started)
    own, peer = map(min, times.values())
    print(
        f"1,000 rows, two columns of z, 199 permutations: critickit {own:.2f} s, "
        f"tigramite {peer:.2f} s, {peer / own:.1f}×\n"
    )


def main(trials: int = TRIALS) -> None:
    warnings.simplefilter("ignore", ck.DataWarning)
    speed()
    print(f"Rejections at {LEVEL:.0%} in {trials} trials of {ROWS} rows; power in half as many.\n")
    print("| Columns of z | Curve | Noise | Classes | False alarms | CMIknn | Power | CMIknn |")
    print("|--:|---|--:|---|--:|--:|--:|--:|")
    for case in CASES:
        rates = [
            rejected(test, case, link, count)
            for link, count in ((0.0, trials), (0.6, trials // 2))
            for test in (ours, theirs)
        ]
        print(f"| {case} | {' | '.join(rates)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
