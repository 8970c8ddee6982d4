import dask.array as da
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from critickit.core import blocks
from critickit.core.distances import manhattan_distances
from critickit.core.nearest_rows import brute_force

QUERIES, POOL = np.split(np.random.default_rng(0).normal(size=(107, 5)), [7])


@pytest.mark.parametrize("k", [1, 3, 20])
@pytest.mark.parametrize(("metric", "name"), [(None, "euclidean"), (manhattan_distances, "cb")])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, da.from_array])
def test_brute_force_merges_its_blocks_as_one_sort_would(monkeypatch, form, metric, name, k):
    monkeypatch.setattr(blocks, "MOST_ROWS_PER_BLOCK", 16)
    queries = form(QUERIES) if form is sparse.csr_array else QUERIES
    rows, distances = brute_force(queries, form(POOL), k, metric)
    every = cdist(QUERIES, POOL, name)
    np.testing.assert_array_equal(rows, every.argsort(axis=1)[:, :k])
    np.testing.assert_allclose(distances, np.sort(every, axis=1)[:, :k])


def test_a_wild_first_row_costs_the_others_no_digits():
    pool = np.r_[np.full((1, 5), 1e12), POOL]
    rows, _ = brute_force(QUERIES, pool, 3)
    np.testing.assert_array_equal(rows, cdist(QUERIES, pool).argsort(axis=1)[:, :3])
