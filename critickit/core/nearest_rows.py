"""Nearest neighbours in any dimension: by brute force, and within clusters for many rows.

scikit-learn's brute force limits BLAS for the whole process, so background work may not use it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from critickit.core import parallel
from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import VALUES_PER_BLOCK, dense, map_blocks, map_rows, seeded_rows, take
from critickit.core.distances import rough_centre, squared_norms
from critickit.core.progress import track

#: Up to this many rows, every pair is compared.
MOST_EXACT = 8000
ROWS_PER_CLUSTER = 250
#: With more centres, finding a row's clusters would cost more than searching them.
MOST_CENTRES = 1000
ROWS_PER_TASK = 512
#: A row is listed in this many of its nearest clusters, so few neighbours are lost at borders.
MEMBERSHIPS = 4
#: Up to this many passes of argmin are quicker than one partition.
MOST_PASSES = 8
LABEL = "Finding neighbours"

#: The distances from each of some rows to each of some others.
Metric = Callable[[Matrix, Matrix], Floats]


@dataclass(frozen=True, eq=False)
class NearestRows:
    """Each row's neighbours and their distances, as (n, k) arrays with the nearest first."""

    rows: Ints
    distances: Floats
    exact: bool  # whether every pair was compared


def brute_force(
    queries: Matrix, pool: Matrix, k: int, metric: Metric | None = None
) -> tuple[Ints, Floats]:
    """Find the k rows of the pool nearest to each query, and their distances, nearest first.

    The pool is read in blocks, so it may be large or lazy. The metric is Euclidean by default.
    """

    def search(own: Matrix, block: Matrix) -> tuple[Ints, Floats, int]:
        return *nearest_in_block(own, block, k, metric), block.shape[0]

    shape = queries.shape[0], min(k, pool.shape[0])
    rows, distances = np.empty(shape, np.intp), np.empty(shape)
    parts = parallel.slices(len(rows), ROWS_PER_TASK)
    for part in track(parts, LABEL, len(parts)):
        own = take(queries, np.r_[part])
        width = min(own.shape[0], ROWS_PER_TASK // 2)
        found = map_blocks(partial(search, own), pool, LABEL, output_width=width)
        places, tiles, heights = zip(*found, strict=True)
        starts = np.cumsum([0, *heights[:-1]])
        merged = np.hstack([each + start for each, start in zip(places, starts, strict=True)])
        order = np.lexsort((merged, apart := np.hstack(tiles)))[:, :k]
        rows[part], distances[part] = (np.take_along_axis(x, order, 1) for x in (merged, apart))
    return rows, distances


def nearest_in_block(
    queries: Matrix, block: Matrix, k: int, metric: Metric | None = None
) -> tuple[Ints, Floats]:
    """`brute_force` in one tile, for rows that are few enough. The distances are exact."""
    tile = (metric or rough_squared_distances)(queries, block)
    places = _smallest(tile, min(k, block.shape[0]))
    if metric:
        return places, np.take_along_axis(tile, places, axis=1)
    exact = np.column_stack([squared_norms(queries - block[each]) for each in places.T])
    return places, np.sqrt(exact)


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
            places = _smallest(tile, k)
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
    parallel.run(search, tasks, LABEL)
    return found


def rough_squared_distances(a: Matrix, b: Matrix) -> Floats:
    """Squared distances from one matrix product: fast in many dimensions, and good to rounding."""
    if not sparse.issparse(a):
        centre = rough_centre(b)
        a, b = a - centre, b - centre
    tile: Floats = dense((-2 * a) @ b.T)
    tile += squared_norms(a)[:, None]
    tile += squared_norms(b)
    return np.maximum(tile, 0, out=tile)


def _smallest(tile: Floats, k: int) -> Ints:
    """The places of each row's k smallest values, smallest first."""
    if k <= MOST_PASSES:
        left, places = tile.copy() if k > 1 else tile, np.empty((len(tile), k), np.intp)
        for column in places.T[:-1]:
            column[:] = left.argmin(axis=1)
            left[np.arange(len(tile)), column] = np.inf
        places[:, -1] = left.argmin(axis=1)
        return places
    places = np.argpartition(tile, k - 1, axis=1)[:, :k]
    order = np.take_along_axis(tile, places, axis=1).argsort(axis=1, kind="stable")
    return np.take_along_axis(places, order, axis=1)


def _clusters(points: Matrix, k: int, seed: int) -> list[tuple[Ints, Ints]]:
    """For each seeded centre: the rows that are nearest to it, and the rows that they search."""
    groups = []
    for region in _regions(points, seed):
        own = points if len(region) == points.shape[0] else points[region]
        centres = _centres(own, min(len(region) // ROWS_PER_CLUSTER or 1, MOST_CENTRES), seed)
        homes = _nearest_centres(own, centres, min(MEMBERSHIPS, centres.shape[0]))
        order = np.argsort(homes.ravel(), kind="stable")
        for entries in np.split(order, np.bincount(homes.ravel()).cumsum()[:-1]):
            rows, members = region[entries[entries < len(region)]], region[entries % len(region)]
            if len(members) <= k:
                members = np.union1d(members, seeded_rows(points.shape[0], ROWS_PER_CLUSTER, seed))
            groups.append((rows, np.sort(members)))
    return groups


def _regions(points: Matrix, seed: int) -> list[Ints]:
    """Coarse clusters that are searched apart, so that the cost stays linear in the rows."""
    count = -(-points.shape[0] // (MOST_CENTRES * ROWS_PER_CLUSTER))
    if count == 1:
        return [np.arange(points.shape[0])]
    homes = _nearest_centres(points, _centres(points, 2 * count, seed), 1)[0]
    return [np.flatnonzero(homes == home) for home in np.unique(homes)]


def _centres(points: Matrix, count: int, seed: int) -> Matrix:
    """Cluster centres, evened out by a few k-means steps on a sample unless they are sparse."""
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
    """Each point's ``count`` nearest centres, shaped (count, n), the nearest first."""
    homes: Ints = map_rows(
        lambda block: _smallest(rough_squared_distances(block, centres), count).T,
        points,
        LABEL,
        output_width=centres.shape[0],
    )
    return homes
