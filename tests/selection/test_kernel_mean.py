"""The one pass behind every kernel mean, against the whole Gram matrix."""

import dask.array as da
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel

from critickit.core import kernel_mean as passes
from critickit.core.distances import Exponents
from critickit.core.kernel_mean import Rows, Target, kernel_mean
from critickit.kernels import RBF
from tests.selection.helpers import normals

X, CLASSES = normals(150), np.arange(150) % 3


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, lambda a: da.from_array(a, 70)])
@pytest.mark.parametrize("columns", [(), (4,)])
@pytest.mark.parametrize("local", [False, True])
def test_signed_weights_across_tiles_and_panels(form, columns, local, monkeypatch):
    monkeypatch.setattr(passes, "TILE", 24)
    monkeypatch.setattr(passes, "PANEL_ROWS", (64, 64))
    weights = np.random.default_rng(1).normal(size=(150, *columns))
    gram = rbf_kernel(X, gamma=0.3) * (CLASSES[:, None] == CLASSES if local else 1)
    rows, kernel, few = Rows(form(X), CLASSES if local else None), RBF(gamma=0.3), [3, 70, 140]
    for own, target, expected in [
        (rows, Target(rows, weights), gram @ weights),
        (rows, Target(rows.take(few), weights[few]), gram[:, few] @ weights[few]),
        (rows.take(few), Target(rows, weights), gram[few] @ weights),
        (rows, Target(rows), gram.mean(axis=1)),
    ]:
        np.testing.assert_allclose(kernel_mean(kernel, own, target), expected, atol=1e-12)


def test_float32_tiles_of_one_hot_columns():
    classes = np.random.default_rng(0).integers(80, size=700)
    values = np.c_[normals(700), np.eye(80)[classes]]
    assert Exponents(values, values, 0.3, float32=True)._sparse
    rows = Rows(values)
    found = kernel_mean(RBF(gamma=0.3), rows, Target(rows), float32=True)
    np.testing.assert_allclose(found, rbf_kernel(values, gamma=0.3).mean(axis=1), atol=2e-7)


def test_a_weighted_draw_gives_each_row_its_due():
    counts = np.arange(150) % 4
    drawn = Target(Rows(X), counts / counts.sum()).draw(counts.sum(), seed=0)
    np.testing.assert_array_equal(drawn, np.repeat(np.arange(150), counts))
