"""A row of weight w counts as w copies of it."""

import dask.array as da
import numpy as np
import pytest
from scipy import sparse

import critickit as ck
from critickit.steps import snapshot
from tests.selection.helpers import assert_same_bits, normals, numbers, positions, rbf, summary

X, TIMES = normals(), np.arange(60) % 4
COPIED = np.repeat(np.arange(60), TIMES)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, lambda a: da.from_array(a, 25)])
def test_whole_weights_are_repeated_rows(form):
    weighted = summary(form(X), criticisms=0, weights=TIMES, scale="std")
    repeated = ck.Selection(form(X[COPIED]), scale="std")
    for row in positions(weighted.prototypes):
        repeated.pick(position=int(COPIED.searchsorted(row)))
    np.testing.assert_allclose(weighted.witness[COPIED], repeated.witness, atol=1e-12)
    np.testing.assert_allclose(weighted.prototypes.share, repeated.prototypes.share)
    np.testing.assert_allclose(weighted.history.mmd2, repeated.history.mmd2)
    new = form(normals(5, seed=1))
    np.testing.assert_allclose(weighted.assign(new).witness, repeated.assign(new).witness)


@pytest.mark.parametrize("weights", [TIMES / 7, (TIMES == 3) * np.arange(60.0)])
def test_the_kernel_mean_and_the_random_baseline(weights):
    sel, gram, shares = summary(X, kernel=rbf, weights=weights), rbf(X, X), weights / weights.sum()
    np.testing.assert_allclose(sel.peek().kernel_mean, gram @ shares)
    one_random_row = shares @ (1 - 2 * gram @ shares) + shares @ gram @ shares
    assert snapshot(sel).curve[0].random_mmd2 == pytest.approx(one_random_row)


def test_equal_weights_change_nothing():
    assert_same_bits(numbers(summary(X, weights=np.full(60, 0.3))), numbers(summary(X)))


def test_a_row_of_weight_zero_is_never_picked():
    sel = summary(X, prototypes=20, weights=TIMES)
    sel.refine()
    sel.tune()
    sel.exclude(0)
    with pytest.raises(ValueError, match=r"more than the 22 rows.*weight 0"):
        sel.add_prototypes(23)
    with pytest.raises(ValueError, match="weight 0"):
        sel.pick(4)
    assert "its weight is 0" in snapshot(sel).standing(4).text
    sel.add_prototypes(22)
    assert TIMES[positions(sel.prototypes) + positions(sel.criticisms)].all()


def test_a_sample_is_drawn_by_weight():
    data = normals(2000, 1)
    weights = np.exp(data[:, 0])
    sel = ck.Selection(data, kernel=rbf, weights=weights, subsample=1000)
    exact = rbf(data, data) @ weights / weights.sum()
    assert abs(sel.witness - exact).max() < 2 * sel.witness.attrs["noise_floor"]
    assert abs(rbf(data, data).mean(axis=1) - exact).max() > 5 * sel.witness.attrs["noise_floor"]
