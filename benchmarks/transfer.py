"""Transfer entropy of one-way coupling, in both directions: ``python -m benchmarks.transfer``."""

import warnings

import numpy as np
from scipy.signal import lfilter

import critickit as ck
from critickit.core.arrays import Floats

ROWS, K, TRIALS = 500, 10, 40
MEMORY = 0.5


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


def main() -> None:
    warnings.simplefilter("ignore", ck.DataWarning)
    print(f"Means of {TRIALS} trials of {ROWS} rows, in nats.\n")
    print("| Coupling | True | Forwards | Backwards (truly 0) |")
    print("|--:" * 4 + "|")
    for strength in (0.0, 0.25, 0.5):
        pairs = [coupled(strength, seed) for seed in range(TRIALS)]
        both = " | ".join(outcome([pair[::step] for pair in pairs]) for step in (1, -1))
        print(f"| {strength} | {true_transfer(strength):.3f} | {both} |", flush=True)


if __name__ == "__main__":
    main()
