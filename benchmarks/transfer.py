"""Transfer entropy, against true values and beside tigramite: ``python -m benchmarks.transfer``."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.signal import lfilter
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.cmiknn import CMIknn
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI

import critickit as ck
from benchmarks import related_rows
from benchmarks.related_rows import LEVEL, PERMUTATIONS, Random
from critickit.core.arrays import Floats

ROWS, K, TRIALS = 500, 10, 40
MEMORY = 0.5
#: How much of the source is added to the target, and how far back PCMCI looks.
LINK, DEEPEST = 0.6, 3


def coupled(strength: float, seed: int) -> tuple[Floats, Floats]:
    """Each series keeps half of its last value, and the second also follows the first."""
    shocks, noise = np.random.default_rng(seed).normal(size=(2, ROWS + 50))
    source = lfilter([1], [1, -MEMORY], shocks)
    target = lfilter([1], [1, -MEMORY], strength * np.roll(source, 1) + noise)
    return source[50:], target[50:]


def true_transfer(strength: float) -> float:
    """Of Gaussian series: the source's variance, less what the target's last value tells of it."""
    fading = 1 - MEMORY**2
    source = 1 / fading
    shared = MEMORY * strength * source / fading
    target = (strength**2 * source + 2 * MEMORY * strength * shared + 1) / fading
    return float(np.log1p(strength**2 * (source - shared**2 / target)) / 2)


def outcome(pairs: list[tuple[Floats, ...]]) -> str:
    return f"{np.mean([ck.transfer_entropy(*pair, k=K)['mi'] for pair in pairs]):.3f}"


def echo(random: Random) -> Floats:
    """The source repeats the target's last value, and the target's memory skips a step."""
    noise, shocks = random.normal(size=(2, related_rows.ROWS))
    target = lfilter([1], [1, 0, -0.8], shocks)
    return np.column_stack([np.roll(target, 1) + noise, target])


def two_of(kind: str) -> Callable[[Random], Floats]:
    return lambda random: related_rows.KINDS[kind](random)[["x", "y"]].to_numpy()


KINDS = (related_rows.BARE, "random walks", "trends", "seasons")
SERIES = {kind: two_of(kind) for kind in KINDS} | {"an echo": echo}


def ours(pair: Floats) -> float:
    return float(ck.transfer_entropy(*pair.T, k=K, permutations=PERMUTATIONS).p_value)


def cmiknn(pair: Floats) -> float:
    """Given the target's last value."""
    test = CMIknn(knn=K, sig_samples=PERMUTATIONS, seed=0, workers=1)
    return float(test.run_test_raw(pair[:-1, :1], pair[1:, 1:], pair[:-1, 1:])[1])


def pcmci(pair: Floats) -> float:
    """It chooses the past too. Its test is linear, as these series are."""
    search = PCMCI(DataFrame(pair), ParCorr())
    return float(search.run_pcmci(tau_min=1, tau_max=DEEPEST)["p_matrix"][0, 1, 1])


def rejections(kind: str, link: float, trials: int) -> str:
    p_values = []
    for seed in range(trials):
        source, target = SERIES[kind](np.random.default_rng(seed)).T
        pair = np.column_stack([source[1:], target[1:] + link * source[:-1]])
        p_values.append([test(pair) for test in (ours, cmiknn, pcmci)])
    return " | ".join(f"{rate:.0%}" for rate in np.mean(np.less_equal(p_values, LEVEL), axis=0))


def main() -> None:
    warnings.simplefilter("ignore", ck.DataWarning)
    print(f"Rejections at {LEVEL:.0%} in {TRIALS} trials, and power in half as many.\n")
    print("| Series | False alarms | CMIknn | PCMCI | Power | CMIknn | PCMCI |")
    print("|---" + "|--:" * 6 + "|")
    for kind in SERIES:
        alarms, power = rejections(kind, 0, TRIALS), rejections(kind, LINK, TRIALS // 2)
        print(f"| {kind} | {alarms} | {power} |", flush=True)
    print(f"\nMeans of {TRIALS} trials of {ROWS} rows, in nats.\n")
    print("| Coupling | True | Forwards | Backwards (truly 0) |")
    print("|--:" * 4 + "|")
    for strength in (0.0, 0.25, 0.5):
        pairs = [coupled(strength, seed) for seed in range(TRIALS)]
        both = " | ".join(outcome([pair[::step] for pair in pairs]) for step in (1, -1))
        print(f"| {strength} | {true_transfer(strength):.3f} | {both} |", flush=True)


if __name__ == "__main__":
    main()
