"""Entropy and mutual information, row by row, in nats. An estimate is the mean over the rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, psi

from critickit.core.arrays import Floats, Ints
from critickit.core.counts import count_within, just_under
from critickit.core.neighbours import Window, max_distance, nearest
from critickit.core.progress import track

NO_ROW = -1


@dataclass(frozen=True, eq=False)
class Local:
    """What each row adds, and why. All but ``neighbours`` are shaped (number of ks, rows)."""

    mi: Floats
    counts: dict[str, Ints]
    radius_x: Floats
    radius_y: Floats
    neighbours: Ints  # (rows, the largest k), nearest first

    def swapped(self) -> "Local":
        counts = {"n_x": self.counts["n_y"], "n_y": self.counts["n_x"]}
        return Local(self.mi, counts, self.radius_y, self.radius_x, self.neighbours)


def kozachenko_leonenko(radius: Floats, k: int, dimensions: int, p: float) -> Floats:
    """Local entropy, from the distance to the k-th neighbour in the p-norm."""
    # The log volume of a ball of unit diameter: 0 for the max norm.
    log_ball = dimensions * gammaln(1 + 1 / p) - gammaln(1 + dimensions / p)
    local: Floats = psi(len(radius)) - psi(k) + log_ball + dimensions * np.log(2 * radius)
    return local


def ksg1(x: Floats, y: Floats, ks: Sequence[int], window: Window | None = None) -> Local:
    """A square that reaches the k-th neighbour; rows on its edge are not counted."""
    k, radius, neighbours = _boxes([x, y], ks, window)
    inner = just_under(radius)
    n_x, n_y = count_within(x, inner, window), count_within(y, inner, window)
    mi = psi(k) + psi(len(x)) - (_psi(n_x + 1) + _psi(n_y + 1))
    return Local(mi, {"n_x": n_x, "n_y": n_y}, radius, radius, neighbours)


def ksg2(x: Floats, y: Floats, ks: Sequence[int], window: Window | None = None) -> Local:
    """The smallest rectangle around all k neighbours; rows on its edge are counted."""
    k, _, neighbours = _boxes([x, y], ks, window)
    radius_x, radius_y = (
        np.maximum.accumulate(max_distance(side, side[neighbours.T]))[k[:, 0] - 1]
        for side in (x, y)
    )
    n_x, n_y = count_within(x, radius_x, window), count_within(y, radius_y, window)
    mi = psi(k) - 1 / k + psi(len(x)) - (_psi(n_x) + _psi(n_y))
    return Local(mi, {"n_x": n_x, "n_y": n_y}, radius_x, radius_y, neighbours)


def conditional(
    x: Floats, y: Floats, z: Floats, ks: Sequence[int], window: Window | None = None
) -> Local:
    """KSG1 given z (Frenzel and Pompe): the rows near in z take the place of all N."""
    k, radius, neighbours = _boxes([x, y, z], ks, window)
    n_xz, n_yz, n_z = (
        count_within(np.hstack(space), just_under(radius), window)
        for space in ([x, z], [y, z], [z])
    )
    mi = psi(k) + _psi(n_z + 1) - (_psi(n_xz + 1) + _psi(n_yz + 1))
    return Local(mi, {"n_xz": n_xz, "n_yz": n_yz, "n_z": n_z}, radius, radius, neighbours)


def ross(x: Floats, classes: Ints, ks: Sequence[int]) -> Local:
    """Numbers against classes, each of at least two rows. Neighbours are classmates."""
    sizes = np.bincount(classes)
    k = np.minimum(np.array(ks)[:, None], sizes[classes] - 1)
    radius, neighbours = np.empty(k.shape), np.full((len(x), max(ks)), NO_ROW)
    groups = np.split(np.argsort(classes, kind="stable"), sizes[sizes > 0].cumsum()[:-1])
    for rows in track(groups, "Searching each class", len(groups)):
        class_k = k[:, rows[0]]
        distances, found = nearest(x[rows], class_k.max())
        radius[:, rows] = distances.T[class_k - 1]
        neighbours[rows, : class_k.max()] = rows[found]
    n_x, n_y = count_within(x, radius), np.tile(sizes[classes] - 1, (len(ks), 1))
    mi = _psi(k) + psi(len(x)) - (_psi(n_x) + _psi(n_y + 1))
    return Local(mi, {"n_x": n_x, "n_y": n_y}, radius, np.zeros(k.shape), neighbours)


def plain_counts(x: Ints, y: Ints, ks: Sequence[int]) -> Local:
    """Classes against classes: the log of each pair's frequency over its frequency by chance."""
    pairs = np.unique(x * (y.max() + 1) + y, return_inverse=True)[1]
    n_x, n_y, n_xy = (
        np.tile(np.bincount(codes)[codes] - 1, (len(ks), 1)) for codes in (x, y, pairs)
    )
    mi = np.log((n_xy + 1) * len(x) / ((n_x + 1) * (n_y + 1)))
    counts = {"n_x": n_x, "n_y": n_y, "n_xy": n_xy}
    no_neighbours = np.full((len(x), max(ks)), NO_ROW)
    return Local(mi, counts, np.zeros(mi.shape), np.zeros(mi.shape), no_neighbours)


def _boxes(
    variables: list[Floats], ks: Sequence[int], window: Window | None
) -> tuple[Ints, Floats, Ints]:
    """The ks as a column, the joint distance to each k-th neighbour, and the neighbours."""
    k = np.array(ks)
    distances, neighbours = nearest(np.hstack(variables), k.max(), window)
    return k[:, None], distances.T[k - 1], neighbours


def _psi(counts: Ints) -> Floats:
    """Digamma from a table: a million rows share a few thousand counts."""
    values: Floats = psi(np.arange(counts.max() + 1))[counts]
    return values
