"""Entropy and mutual information, row by row, in nats. An estimate is the mean over the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, psi

from critickit.core.arrays import Floats, Ints
from critickit.core.counts import just_under
from critickit.core.neighbours import LABEL, max_distance, nearest
from critickit.core.range_search import SortedColumn
from critickit.core.spaces import FAR, Space, rows_by_class
from critickit.core.strips import Strips
from critickit.core.window import Window

NO_ROW = -1


@dataclass(frozen=True, eq=False)
class Boxes:
    """Each row's neighbours, and the distance to the k-th, shaped (number of ks, rows)."""

    k: Ints  # lower than was asked where a cell has too few rows
    radius: Floats
    neighbours: Ints  # (rows, the largest k), nearest first

    @classmethod
    def around(cls, space: Space, ks: Sequence[int], window: Window | None = None) -> "Boxes":
        """Within each row's own cell of classes. A row alone there has k = 0 and radius 0."""
        asked = np.array(ks)[:, None]
        if not space.dimensions:
            none = np.zeros((len(ks), len(space)), np.intp)
            return cls(none, np.zeros(none.shape), np.full((len(space), max(ks)), NO_ROW))
        distances, neighbours = nearest(space.points, max(ks), window, orders=space.orders)
        if space.classes is None:
            return cls(asked.repeat(len(space), axis=1), distances.T[asked[:, 0] - 1], neighbours)
        return cls(*kth_in_cell(distances, ks), np.where(distances < FAR, neighbours, NO_ROW))

    def reach(self, side: Space) -> Floats:
        """How far along one variable the farthest of the k neighbours lies."""
        apart = max_distance(side.numbers, side.numbers[self.neighbours.T])
        farthest = np.take_along_axis(np.maximum.accumulate(apart), self.k - 1, axis=0)
        return np.where(self.k > 0, farthest, 0.0)


@dataclass(frozen=True, eq=False)
class Local:
    """What each row adds, and why. Arrays are shaped (number of ks, rows) unless they say."""

    mi: Floats
    counts: dict[str, Ints]
    boxes: Boxes
    radius_x: Floats  # 0 along classes
    radius_y: Floats
    total: Ints  # (rows,): the N of the formula
    correction: Floats | None = None  # the part of ``mi`` that offsets a known bias

    @property
    def mean(self) -> Floats:
        """The estimate, for each k."""
        return np.asarray(self.mi.sum(axis=1) / self.mi.shape[1])

    @property
    def k(self) -> Ints:
        return self.boxes.k

    @property
    def radius(self) -> Floats:
        return self.boxes.radius

    @property
    def neighbours(self) -> Ints:
        return self.boxes.neighbours

    def corrected(self, by: Floats) -> "Local":
        correction = np.broadcast_to(by, self.mi.shape)
        if self.correction is not None:
            correction = correction + self.correction
        return replace(self, mi=self.mi + by, correction=correction)

    def swapped(self) -> "Local":
        counts = {"n_x": self.counts["n_y"], "n_y": self.counts["n_x"]}
        return replace(self, counts=counts, radius_x=self.radius_y, radius_y=self.radius_x)


def kozachenko_leonenko(x: Space, z: Space, k: int, p: float) -> tuple[Floats, Floats]:
    """The distance to each row's k-th neighbour in the p-norm, and its local entropy given z.

    Every row needs another in its cell of classes. As in KSG, the rows that are near in z take the
    place of all N, and z's own volume then cancels. That needs the max norm, if z has numbers.
    """
    whole, radius, ks = x & z, np.empty(len(x)), np.empty(len(x), np.intp)
    for rows in rows_by_class(whole.cells):  # one by one, since FAR has no square
        ks[rows] = own = min(k, len(rows) - 1)
        radius[rows] = nearest(whole.numbers[rows], own, p=p)[0][:, -1]
    n_z, d = z.count_within(just_under(radius)[None])[0], x.dimensions
    # The log volume of a ball of unit diameter: 0 for the max norm.
    log_ball = d * gammaln(1 + 1 / p) - gammaln(1 + d / p)
    return radius, psi(n_z + 1) - psi(ks) + log_ball + d * np.log(2 * radius)


def ksg1(x: Space, y: Space, ks: Sequence[int], window: Window | None = None) -> Local:
    """A square that reaches the k-th neighbour; rows on its edge are not counted."""
    boxes, total = Boxes.around(x & y, ks, window), _all_rows(x, window)
    inner = just_under(boxes.radius)
    n_x, n_y = x.count_within(inner, window), y.count_within(inner, window)
    mi = local_mi(boxes.k, n_x, n_y, total - 1)
    return Local(mi, {"n_x": n_x, "n_y": n_y}, boxes, boxes.radius, boxes.radius, total)


def ksg1_of_ranks(values: Floats, x_ranks: Ints, y_ranks: Ints, k: int) -> Floats:
    """KSG1's estimate for many pairs at once, whose columns all hold the same sorted values.

    The ranks count from 0, and are shaped (pairs, rows). NaN is for a pair that needs the tree.
    """
    pairs, rows = x_ranks.shape
    # Where each row stands, once the rows of every pair are in order of y.
    places, in_order = (y_ranks + rows * np.arange(pairs)[:, None]).ravel(), np.empty_like(x_ranks)
    in_order.ravel()[places] = x_ranks.ravel()
    radius = Strips(values, values, in_order, k).nearest(LABEL)[0][-1].take(places)
    line, inner = SortedColumn(values), just_under(radius).clip(min=0)
    ranges = (line.ranges(ranks.ravel(), inner) for ranks in (x_ranks, y_ranks))
    n_x, n_y = ((high - low - 1).reshape(pairs, rows) for low, high in ranges)
    mi = local_mi(np.full(rows, k), n_x, n_y, np.full(rows, rows - 1)).sum(axis=1) / rows
    return np.where(radius.reshape(pairs, rows).all(axis=1), mi, np.nan)


def ksg2(x: Space, y: Space, ks: Sequence[int], window: Window | None = None) -> Local:
    """The smallest rectangle around all k neighbours; rows on its edge are counted."""
    boxes, total = Boxes.around(x & y, ks, window), _all_rows(x, window)
    radius_x, radius_y = boxes.reach(x), boxes.reach(y)
    n_x, n_y = x.count_within(radius_x, window), y.count_within(radius_y, window)
    corner = np.where(boxes.k > 0, 1 / boxes.k.clip(min=1), 0)
    mi = local_mi(boxes.k, n_x - 1, n_y - 1, total - 1) - corner
    return Local(mi, {"n_x": n_x, "n_y": n_y}, boxes, radius_x, radius_y, total)


def ross(x: Space, y: Space, ks: Sequence[int]) -> Local:
    """Numbers x against classes y. Neighbours are classmates; rows on the edge are counted."""
    boxes, total = Boxes.around(x & y, ks), _all_rows(x)
    n_x, n_y = x.count_within(boxes.radius), y.count_within(boxes.radius)
    mi = local_mi(boxes.k, n_x - 1, n_y, total - 1)
    return Local(mi, {"n_x": n_x, "n_y": n_y}, boxes, boxes.radius, np.zeros(mi.shape), total)


def in_cells(
    x: Space, y: Space, z: Space | None, ks: Sequence[int], window: Window | None = None
) -> Local:
    """KSG1 given z (Frenzel and Pompe), on any mix of numbers and classes.

    The rows near in z take the place of all N. Where all are classes no neighbour is needed, and
    the counts alone give the exact value.
    """
    given = Space.empty(len(x)) if z is None else z
    whole = x & y & given
    boxes = Boxes.around(whole, ks, window)
    inner = just_under(boxes.radius)
    n_xz, n_yz, n_z = (space.count_within(inner, window) for space in (x & given, y & given, given))
    counts = {"n_x": n_xz, "n_y": n_yz} if z is None else {"n_xz": n_xz, "n_yz": n_yz, "n_z": n_z}
    if whole.dimensions:
        mi = local_mi(boxes.k, n_xz, n_yz, n_z)
    else:
        n_xyz = counts["n_xy" if z is None else "n_xyz"] = whole.count_within(inner, window)
        mi = np.log((n_xyz + 1) * (n_z + 1) / ((n_xz + 1) * (n_yz + 1)))
    radius_x, radius_y = (boxes.radius * bool(side.dimensions) for side in (x, y))
    total = Space.empty(len(x)).classmates(window) + 1
    return Local(mi, counts, boxes, radius_x, radius_y, total)


def local_mi(k: Ints, n_xz: Ints, n_yz: Ints, n_z: Ints) -> Floats:
    """The value that every estimator takes from its counts. A row with no neighbour adds 0."""
    after = _psi_after(k.shape[-1].bit_length())
    return np.where(k > 0, after[k - 1] + after[n_z] - (after[n_xz] + after[n_yz]), 0.0)


def plug_in(x: Space, z: Space | None = None) -> Floats:
    """Local entropy of x's classes given z's: −ln of the share of a row's z class that it has."""
    given = Space.empty(len(x)) if z is None else z
    local: Floats = np.log((given.classmates() + 1) / ((x & given).classmates() + 1))
    return local


def correlation(mi: ArrayLike, most: float = np.inf) -> Floats:
    """Linfoot's (1957) √(1 − exp(−2 I)), which is |ρ| for a Gaussian pair. A negative I gives 0.

    Classes can share no more than the ``most`` nats that they hold, which gives 1 (Joe, 1989).
    """
    share = np.expm1(-2 * np.minimum(np.maximum(mi, 0), most)) / (np.expm1(-2 * most) or -1)
    return np.asarray(np.sqrt(np.abs(share)))


def kth_in_cell(distances: Floats, ks: Sequence[int]) -> tuple[Ints, Floats]:
    """Each row's own k and radius, from its ascending distances to other rows."""
    k = np.minimum(np.array(ks)[:, None], (distances < FAR).sum(axis=1))
    return k, np.where(k > 0, distances[np.arange(len(distances)), k - 1], 0.0)


def _all_rows(space: Space, window: Window | None = None) -> Ints:
    """N for each row: less its own group, or the share of its window that is discounted."""
    if window and (share := window.discount if window.width else 1):
        return len(space) - np.rint(share * (window.hidden() - 1)).astype(np.intp)
    return np.full(len(space), len(space))


@lru_cache(maxsize=4)
def _psi_after(bits: int) -> Floats:
    """ψ(n + 1) for every count n below 2**bits, as a table that many estimates share."""
    values: Floats = psi(np.arange(1, 2**bits + 1))
    return values
