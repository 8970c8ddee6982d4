"""How well each map keeps like rows together, and how long t-SNE takes on large data."""

import os
import time

import numpy as np
from scipy.spatial import KDTree
from sklearn.datasets import load_digits

import critickit as ck
from benchmarks.measure import clusters
from critickit.core.arrays import Floats, Ints
from critickit.core.blocks import seeded_rows

NEIGHBOURS = 10


def purity(points: Floats, kinds: Ints) -> float:
    """The share of a row's nearest rows on the map that are of its kind, over up to 20,000 rows."""
    rows = seeded_rows(len(points), 20_000, seed=0)
    neighbours = KDTree(points).query(points[rows], NEIGHBOURS + 1)[1][:, 1:]
    return float((kinds[neighbours] == kinds[rows, None]).mean())


def cpu_seconds() -> float:
    """With those of the process that fits t-SNE."""
    return sum(os.times()[:4])


def main() -> None:
    print("| Data | Purity: PCA | t-SNE | t-SNE's CPU time | Wall time |")
    print("|---|--:|--:|--:|--:|")
    pca, tsne = (ck.plugins.get("projection", name) for name in ("pca", "tsne"))
    for name, (values, kinds) in {
        "digits": load_digits(return_X_y=True),
        "1,000,000 × 64, eight clusters": (clusters(10**6, 64), np.arange(10**6) % 8),
    }.items():
        started, spent = time.perf_counter(), cpu_seconds()
        points = tsne(values)
        seconds = f"{cpu_seconds() - spent:.0f} s | {time.perf_counter() - started:.0f} s"
        purities = f"{purity(pca(values), kinds):.1%} | {purity(points, kinds):.1%}"
        print(f"| {name} | {purities} | {seconds} |", flush=True)
