"""The search in a plane, and the counts on a line, against the full distance matrix."""

import numpy as np
import pytest

from critickit.core import strips
from critickit.core.counts import count_within, just_under
from critickit.core.neighbours import nearest
from critickit.core.ranks import normal_scores
from tests.information.data import correlated

X, Y = correlated(1003)
PLANES = {
    "normal": (X, Y),
    "scores": (normal_scores(X), normal_scores(Y)),
    "a line": (X, -X + Y / 1000),
    "unlike units": (X, 1e4 * Y),
    "an outlier": (np.r_[X[1:], 1e12], Y),
    "heavy tails, far away": (1e9 + X**5, Y**5),
    "ties": (X.round(2), Y.round(1)),
    "copies": (np.resize(X[:400], 1003), np.resize(Y[:400], 1003)),
}


def apart(points):
    distances = np.abs(points[:, None] - points).max(axis=2)
    np.fill_diagonal(distances, np.inf)
    return distances


@pytest.mark.parametrize("k", [1, 3, 10])
@pytest.mark.parametrize("plane", PLANES.values(), ids=PLANES)
def test_radii_neighbours_and_counts_are_exact(plane, k):
    points = np.column_stack(plane)
    matrix, (distances, neighbours) = apart(points), nearest(points, k)
    assert (distances == np.sort(matrix)[:, :k]).all()
    assert (np.take_along_axis(matrix, neighbours, axis=1) == distances).all()
    line = apart(points[:, :1])
    for radius in distances[:, -1], just_under(distances[:, -1]):
        assert (count_within(points[:, :1], radius[None]) == (line <= radius[:, None]).sum(1)).all()


def test_strips_leave_few_rows_to_the_tree():
    found = np.empty((len(X), 3)), np.empty((len(X), 3), np.intp)
    assert strips.settle(np.column_stack([X, Y]), *found, "").mean() < 0.1
