"""Each row's nearest rows, in any dimension and about linear time, and which of them repeat it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from critickit.core import parallel
from critickit.core.arrays import Bools, Floats, Ints, Matrix
from critickit.core.blocks import VALUES_PER_BLOCK, dense, map_rows, seeded_rows
from critickit.core.distances import squared_norms

#: Up to this many rows, every pair is compared.
MOST_EXACT = 8000
ROWS_PER_CLUSTER = 250
ROWS_PER_TASK = 512
#: A row can be found from this many of its nearest clusters, so that borders hide little.
MEMBERSHIPS = 4


#: A row may have this many near repeats, and is measured against the neighbour after them.
MOST_NEAR = 3
#: The number of near repeats that chance may give in a whole table.
CHANCE_PAIRS = 0.01
#: A table is coarse when this share of its different rows are one cell away from another.
COARSE_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class NearestRows:
    """(n, k) arrays, nearest first."""

    rows: Ints
    distances: Floats
    exact: bool  # whether every pair was compared


def nearest_rows(points: Matrix, k: int, seed: int) -> NearestRows:
    """The k nearest other rows, among those of the nearby clusters if there are many rows."""
    count = points.shape[0]
    found = NearestRows(np.empty((count, k), np.intp), np.empty((count, k)), count <= MOST_EXACT)

    def search(task: tuple[Ints, Ints]) -> None:
        rows, members = task
        pool = points[members]
        for part in parallel.slices(len(rows), 1 + VALUES_PER_BLOCK // len(members)):
            tile = rough_squared_distances(points[rows[part]], pool)
            tile[np.arange(len(tile)), np.searchsorted(members, rows[part])] = np.inf
            places = smallest(tile, k)
            found.rows[rows[part]] = members[places]
            found.distances[rows[part]] = np.sqrt(np.take_along_axis(tile, places, axis=1))

    if not k:
        return found
    everyone = np.arange(count)
    groups = [(everyone, everyone)] if found.exact else _clusters(points, k, seed)
    tasks = [
        (rows[part], members)
        for rows, members in groups
        for part in parallel.slices(len(rows), ROWS_PER_TASK)
    ]
    parallel.finish(search, tasks, "Finding neighbours")
    return found


def rough_squared_distances(a: Matrix, b: Matrix) -> Floats:
    """Squared distances from one matrix product: fast in many dimensions, and good to rounding."""
    if not sparse.issparse(a):
        a, b = a - b[0], b - b[0]  # a large offset would cancel every digit
    tile: Floats = dense((-2 * a) @ b.T)
    tile += squared_norms(a)[:, None]
    tile += squared_norms(b)
    return np.maximum(tile, 0, out=tile)


def smallest(tile: Floats, k: int) -> Ints:
    """The places of each row's k smallest values, smallest first."""
    places = np.argpartition(tile, k - 1, axis=1)[:, :k]
    order = np.take_along_axis(tile, places, axis=1).argsort(axis=1, kind="stable")
    return np.take_along_axis(places, order, axis=1)


def _clusters(points: Matrix, k: int, seed: int) -> list[tuple[Ints, Ints]]:
    """For each seeded centre: the rows that are nearest to it, and the rows that they search."""
    count = points.shape[0]
    # Finding a row's clusters must not come to cost more than searching them.
    centres = _centres(points, min(count // ROWS_PER_CLUSTER, int(2 * count**0.5)), seed)
    homes = _nearest_centres(points, centres, MEMBERSHIPS)
    order = np.argsort(homes.ravel(), kind="stable")
    ends = np.bincount(homes.ravel(), minlength=centres.shape[0]).cumsum()
    groups = []
    for entries in np.split(order, ends[:-1]):
        rows, members = entries[entries < count], entries % count
        if len(members) <= k:
            members = np.union1d(members, seeded_rows(count, ROWS_PER_CLUSTER, seed))
        groups.append((rows, np.sort(members)))
    return groups


def _centres(points: Matrix, count: int, seed: int) -> Matrix:
    """A few steps of k-means on a sample even out the clusters. Sparse centres stay as drawn."""
    centres = points[seeded_rows(points.shape[0], count, seed)]
    if sparse.issparse(points):
        return centres
    sample = points[seeded_rows(len(points), 30 * count, seed + 1)]
    for _ in range(3):
        homes = _nearest_centres(sample, centres, 1)[0]
        np.add.at(centres, homes, sample)
        centres /= 1 + np.bincount(homes, minlength=count)[:, None]
    return centres


def _nearest_centres(points: Matrix, centres: Matrix, count: int) -> Ints:
    """(count, n), the nearest first."""
    homes: Ints = map_rows(
        lambda block: smallest(rough_squared_distances(block, centres), count).T,
        points,
        "Finding neighbours",
        output_width=centres.shape[0],
    )
    return homes


def near_repeats(nearest: NearestRows, largest_ratio: float) -> Ints:
    """For rows that all differ: an earlier near repeat or −1.

    In m dimensions, chance puts one neighbour within r times the distance of the next with
    probability r^m. The estimate of m is Levina and Bickel's, from the farther neighbours.
    """
    count, k = nearest.rows.shape
    if k <= MOST_NEAR + 1:
        return np.full(count, -1)
    distances = np.maximum(nearest.distances, 1e-150)
    growth = np.log(distances[:, -1:] / distances[:, MOST_NEAR:-1])
    steps = (1 / np.arange(MOST_NEAR + 1, k))[::-1].cumsum()[::-1]
    dimension = steps.sum() / max(growth.sum(axis=1).mean(), 1e-9)
    limit = min(largest_ratio, (CHANCE_PAIRS / count) ** (1 / dimension))

    # Two rows that are far from all others are close only by comparison.
    following = np.minimum(distances[:, 1 : MOST_NEAR + 1], np.median(distances[:, MOST_NEAR]))
    jumps = distances[:, :MOST_NEAR] < limit * following
    before_a_jump = np.logical_or.accumulate(jumps[:, ::-1], axis=1)[:, ::-1]
    usable = before_a_jump & (nearest.rows[:, :MOST_NEAR] < np.arange(count)[:, None])
    chosen = np.arange(count), usable.argmax(axis=1)
    return np.where(usable.any(axis=1), nearest.rows[chosen], -1)


def repeats_by_chance(cells: Floats, fewest: float = 0) -> Bools:
    """For rows that all differ: whether an exact repeat of each would be no surprise.

    Where rows agree in all cells but one, they will sometimes agree in that one too. None is
    chance if independent columns would give under ``fewest`` repeats in the whole table.
    """
    codes = [np.unique(column, return_inverse=True)[1] for column in cells.T]
    random = np.random.default_rng(0)
    keys = [random.integers(2**64, size=each.max() + 1, dtype=np.uint64)[each] for each in codes]
    whole, close = np.sum(keys, axis=0), np.zeros(len(cells), bool)
    expected = 0.0
    for own, key in zip(codes, keys, strict=True):
        _, others, sizes = np.unique(whole - key, return_inverse=True, return_counts=True)
        close |= sizes[others] > 1
        expected += _pairs(sizes) * (_pairs(np.bincount(own)) + 1) / len(cells) ** 2 * 2
    return (close | bool(close.mean() > COARSE_SHARE)) & (expected >= fewest)


def _pairs(sizes: Ints) -> float:
    """The pairs within groups of these sizes."""
    return float(sizes @ (sizes - 1) / 2)
