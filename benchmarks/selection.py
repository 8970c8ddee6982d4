"""MMD-critic against the mmd-critic package, and the kernel mean against bare arithmetic."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from timeit import timeit

import numpy as np
from mmd_critic import MMDCritic
from mmd_critic.kernels import RBFKernel
from threadpoolctl import threadpool_limits

import critickit as ck
from benchmarks.measure import clusters, measure
from critickit.core.arrays import Floats
from critickit.core.kernel_mean import kernel_mean
from critickit.core.parallel import slices, thread_count
from critickit.core.targets import Rows, Target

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
    kernel_mean(ck.kernels.RBF(gamma=GAMMA), rows, Target(rows))


def bare_pass(tile: int, data: Floats) -> None:
    """Products and exp over half the matrix, on every core, with no norms and no sums."""
    scaled, tiles = data * GAMMA**0.5, slices(len(data), tile)

    def strip(number: int) -> None:
        for columns in tiles[number:]:
            product = scaled[tiles[number]] @ scaled[columns].T
            np.exp(product, out=product)

    with threadpool_limits(1), ThreadPoolExecutor(thread_count()) as pool:
        list(pool.map(strip, range(len(tiles))))


def main() -> None:
    peer = measure(theirs, ROWS, COLUMNS, repeats=2)
    # With an RBF kernel, mmd-critic's log det has no effect: its picks are the unregularised ones.
    if not np.array_equal(
        peer.answer, measure(partial(ours, regularizer=None), ROWS, COLUMNS).answer
    ):
        raise SystemExit("The picks differ from mmd-critic's.")
    own = measure(ours, ROWS, COLUMNS, repeats=5)
    print("| 50 prototypes and 10 criticisms, 20,000 × 64 | Time | Peak memory |\n|---|--:|--:|")
    for name, run in (("critickit", own), ("mmd-critic", peer)):
        print(f"| {name} | {run.seconds:.2f} s | {run.megabytes:,.0f} MB |")
    print(f"| ratio | {peer.seconds / own.seconds:.1f}× | {peer.megabytes / own.megabytes:.0f}× |")

    # In turns, so that a busy spell on the machine falls on all alike.
    passes = [our_pass, partial(bare_pass, 256), partial(bare_pass, 512)]
    data = clusters(ROWS, COLUMNS)
    turns = [[timeit(partial(work, data), number=1) for work in passes] for _ in range(7)]
    mean, *bares = np.min(turns, axis=0)
    bare = min(bares)
    print(f"\nKernel mean: {mean:.2f} s, {mean / bare:.2f}× the bare {bare:.2f} s.")
