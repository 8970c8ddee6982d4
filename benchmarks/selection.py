"""MMD-critic against the mmd-critic package, and the kernel mean against bare arithmetic."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from timeit import timeit
from unittest.mock import patch

import numpy as np
from mmd_critic import MMDCritic
from mmd_critic.kernels import RBFKernel
from threadpoolctl import threadpool_limits

import critickit as ck
from benchmarks.measure import clusters, measure
from critickit.core.arrays import Floats
from critickit.core.kernel_mean import Rows, Target, kernel_mean
from critickit.core.parallel import slices, thread_count

ROWS, COLUMNS = 20_000, 64
GAMMA = 1 / 256


def ours(data: Floats, **options: None) -> Floats:
    sel = ck.Selection(data, kernel=ck.kernels.RBF(gamma=GAMMA))
    sel.add_prototypes(50)
    sel.add_criticisms(10, **options)
    return data[np.concatenate([sel.prototypes.position, sel.criticisms.position])]


def theirs(data: Floats) -> Floats:
    critic = MMDCritic(data, RBFKernel(sigma=(2 * GAMMA) ** -0.5))
    prototypes = critic.select_prototypes(50)[0]
    return np.vstack([prototypes, critic.select_criticisms(10, prototypes)[0]])


def our_pass(data: Floats) -> None:
    rows = Rows(data)
    kernel_mean(ck.kernels.RBF(gamma=GAMMA), rows, Target(rows), float32=True)


def bare_pass(tile: int, data: Floats) -> None:
    """float32 products and exp over half the matrix, on every core, with no norms and no sums."""
    scaled, tiles = (data * GAMMA**0.5).astype(np.float32), slices(len(data), tile)

    def strip(number: int) -> None:
        for columns in tiles[number:]:
            product = scaled[tiles[number]] @ scaled[columns].T
            np.exp(product, out=product)

    with threadpool_limits(1), ThreadPoolExecutor(thread_count()) as pool:
        list(pool.map(strip, range(len(tiles))))


def race(processor: str, peer_repeats: int) -> None:
    peer = measure(theirs, ROWS, COLUMNS, repeats=peer_repeats)
    # With an RBF kernel, mmd-critic's log det has no effect: its picks are the unregularised ones.
    unregularised = measure(partial(ours, regularizer=None), ROWS, COLUMNS)
    if not np.array_equal(peer.answer, unregularised.answer):
        raise SystemExit("The picks differ from mmd-critic's.")
    own = measure(ours, ROWS, COLUMNS, repeats=5)
    costs = [f"{run.seconds:.2f} s, {run.megabytes:,.0f} MB" for run in (own, peer)]
    print(f"| {processor} | {' | '.join(costs)} | {peer.seconds / own.seconds:.1f}× |", flush=True)


def main() -> None:
    print("| 50 + 10 picks, 20,000 × 64 | critickit | mmd-critic | Ratio |\n|---|--:|--:|--:|")
    race("This processor", 2)
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    if wide := [name for name in found if name == "X86_V4" or name.startswith("AVX512")]:
        settings = {"NPY_DISABLE_CPU_FEATURES": " ".join(wide), "OPENBLAS_CORETYPE": "Haswell"}
        with patch.dict(os.environ, settings):  # each measurement starts a process of its own
            race("Without AVX-512", 1)

    # In turns, so that a busy spell on the machine falls on all alike.
    passes = [our_pass, partial(bare_pass, 256), partial(bare_pass, 512)]
    data = clusters(ROWS, COLUMNS)
    turns = [[timeit(partial(work, data), number=1) for work in passes] for _ in range(7)]
    mean, *bares = np.min(turns, axis=0)
    bare = min(bares)
    print(f"\nKernel mean: {mean:.2f} s, {mean / bare:.2f}× the bare {bare:.2f} s.")
