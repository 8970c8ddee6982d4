"""The search in a plane, and the counts on a line, against the full distance matrix."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import critickit as ck
from critickit.core import strips
from critickit.core.counts import count_within, just_under
from critickit.core.neighbours import nearest
from critickit.core.ranks import normal_scores
from critickit.information import batches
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


@pytest.mark.parametrize("name", ["normal", "a line"])
def test_strips_leave_few_rows_to_the_tree(name):
    assert strips.search(np.column_stack(PLANES[name]), 3, "")[2].mean() < 0.01


def test_counts_from_the_histogram_are_exact():
    x = correlated(4000)[0][:, None] ** 3
    line = apart(x)
    edge = np.take_along_axis(line, np.roll(np.arange(len(x)), 1)[:, None], axis=1).T
    for radius in edge, just_under(edge):
        assert (count_within(x, radius) == (line <= radius.T).sum(axis=1)).all()


@pytest.mark.filterwarnings("ignore::critickit.DataWarning")
@pytest.mark.parametrize("options", [{}, {"k": 10, "units": "bits"}, {"target": "y", "k": 1}])
def test_pairs_in_batches_get_the_bits_that_each_would_get_alone(options, monkeypatch):
    noise = np.random.default_rng(1).normal(size=(3, len(X)))
    table = {"x": X, "y": Y, "noise": noise[0], "wave": np.sin(4 * X) + noise[1] / 3}
    table |= {"twin": np.exp(X), "rounded": X.round(1), "gaps": np.r_[np.nan, Y[1:] + X[1:]]}
    table |= {"walk": noise[1].cumsum(), "drift": noise[2].cumsum()}
    batched = ck.pairwise_mi(table, **options)
    monkeypatch.setattr(batches, "BATCH", 0)
    assert batched.identical(ck.pairwise_mi(table, **options))


@pytest.mark.parametrize("k", [3, [2, 3]])
def test_the_quick_dataset_is_the_one_that_xarray_checks(k):
    x = np.r_[np.nan, X[1:]]
    quick, checked = (
        ck.mutual_information(pd.Series(x, index), pd.Series(Y, index), k=k, permutations=2)
        for index in (pd.RangeIndex(len(x)), pd.Index(np.arange(len(x))))
    )
    xr.testing.assert_identical(quick, checked)
    assert repr(quick) == repr(checked)
    assert quick.sel(sample=5)["position"] == 5
