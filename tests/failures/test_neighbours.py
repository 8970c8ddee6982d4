import dask.array as da
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import critickit as ck
from critickit.selection import neighbours

RANDOM = np.random.default_rng(0)
DATA, NEW = RANDOM.normal(size=(120, 4)), RANDOM.normal(size=(40, 4)) * 1.3


@pytest.mark.parametrize(
    ("form", "kernel", "metric"),
    [
        (np.asarray, "rbf", "euclidean"),
        (sparse.csr_array, "rbf", "euclidean"),
        (lambda rows: da.from_array(rows, (39, 4)), "rbf", "euclidean"),
        (np.asarray, "laplacian", "cityblock"),
        (np.asarray, "linear", "euclidean"),
    ],
)
def test_it_follows_its_definition(form, kernel, metric):
    labels = np.arange(120) % 7
    found = ck.Selection(form(DATA), labels=labels, kernel=kernel).neighbours(form(NEW), count=4)
    distances = cdist(NEW, DATA, metric)
    nearest = distances.argsort(axis=1)[:, :4]
    np.testing.assert_array_equal(found.nearest, nearest)
    np.testing.assert_array_equal(found.label, labels[nearest])
    np.testing.assert_allclose(found.distance, np.sort(distances)[:, :4])
    usual = np.sort(cdist(DATA, DATA, metric))[:, 1:5].mean(axis=1)
    as_far = (usual >= found.distance.values.mean(axis=1)[:, None]).sum(axis=1)
    np.testing.assert_allclose(found.coverage, (as_far + 1) / 121)


def test_a_precomputed_kernel_gives_the_same_neighbours():
    kernel = ck.kernels.RBF(gamma=0.2)
    found = ck.Selection(kernel(DATA, DATA), kernel="precomputed").neighbours(kernel(NEW, DATA))
    np.testing.assert_array_equal(found.nearest, cdist(NEW, DATA).argsort(axis=1)[:, :5])


def test_coverage_is_uniform_against_a_sample_too(monkeypatch):
    monkeypatch.setattr(neighbours, "MOST_PAIRS", 0)
    data, new = np.random.default_rng(1).lognormal(size=(2, 2500, 3))
    found = ck.Selection(data).neighbours(new)
    assert "2,000 of the 2,500 rows" in found.notes
    assert 0.035 < (found.coverage <= 0.05).mean() < 0.065
    assert 0.47 < found.coverage.mean() < 0.53


def test_an_unseen_class_is_as_far_as_another_class_and_positions_skip_dropped_rows():
    table = pd.DataFrame(
        {"size": [None, 1, 1, 2, 2], "colour": ["red", "red", "blue", "red", "red"]}
    )
    new = pd.DataFrame({"size": 1, "colour": ["red", "green"]}, ["known", "unseen"])
    with pytest.warns(ck.DataWarning):
        found = ck.Selection(table, missing="drop").neighbours(new, count=2)
    assert found["sample"].values.tolist() == ["known", "unseen"]
    assert found.nearest.values.tolist() == [[1, 2], [1, 2]]
    np.testing.assert_allclose(found.distance**2, [[0, 2], [2, 2]])


def test_count_is_checked_and_cut_to_the_data():
    selection = ck.Selection([0.0, 1.0, 3.0])
    assert selection.neighbours([0.9]).nearest.values.tolist() == [[1, 0]]
    with pytest.raises(ValueError, match="count must be a whole number of at least 1"):
        selection.neighbours([0.9], count=0)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_copies_count_once(form):
    once, thrice = (
        ck.Selection(form(np.tile(DATA, (times, 1))), scale=None).neighbours(form(NEW))
        for times in (1, 3)
    )
    assert thrice.equals(once)
    assert "240 rows that copy others" in thrice.notes
