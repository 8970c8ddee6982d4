"""Every number, against its definition on the whole Gram matrix."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import pairwise

import critickit as ck
from critickit.core import criticisms
from critickit.steps import snapshot
from tests.selection.helpers import normals, picks_of, positions, rbf, summary

X = normals(45)
LABELS = np.arange(45) % 3
RBF = ck.kernels.RBF(gamma=0.3)


def objective(gram, rows):
    return 2 * gram[:, rows].mean() - gram[np.ix_(rows, rows)].mean() if rows else 0.0


def log_det(gram, rows):
    return np.linalg.slogdet(gram[np.ix_(rows, rows)])[1]


def gram_of(local):
    return rbf(X, X) * (LABELS[:, None] == LABELS if local else 1)


@pytest.mark.parametrize("local", [False, True])
def test_prototype_gains(local):
    gram, chosen = gram_of(local), []
    sel = ck.Selection(X, labels=LABELS, kernel=RBF, class_local=local)
    sel.add_prototypes(8)
    for step in range(1, 9):
        gains = [
            np.nan if row in chosen else objective(gram, [*chosen, row]) - objective(gram, chosen)
            for row in range(len(X))
        ]
        seen = sel.inspect(step)
        np.testing.assert_allclose(seen.gain, gains, atol=1e-13)
        np.testing.assert_allclose(seen.kernel_mean, gram.mean(axis=0))
        np.testing.assert_allclose(seen.similarity, gram[:, chosen].sum(axis=1))
        chosen.append(int(np.nanargmax(gains)))
        record = sel.history.sel(step=step)
        assert record.gain == pytest.approx(np.nanmax(gains))
        assert record.objective == pytest.approx(objective(gram, chosen))
        assert record.mmd2 == pytest.approx(gram.mean() - objective(gram, chosen))
    assert positions(sel.prototypes) == chosen
    np.testing.assert_allclose(sel.witness, gram.mean(axis=1) - gram[:, chosen].mean(axis=1))


@pytest.mark.parametrize("local", [False, True])
@pytest.mark.parametrize("side", ["both", "under", "over"])
@pytest.mark.parametrize("regularizer", ["logdet", "iterative", None])
def test_criticism_gains(local, side, regularizer):
    gram, chosen = gram_of(local), []
    sel = ck.Selection(X, labels=LABELS, kernel=RBF, class_local=local)
    sel.add_prototypes(4)
    prototypes = positions(sel.prototypes)
    for _ in range(5):
        counted = prototypes + (chosen if regularizer == "iterative" else [])
        witness = gram.mean(axis=1) - gram[:, counted].mean(axis=1)
        gains = {"both": abs(witness), "under": witness, "over": -witness}[side].copy()
        gains[prototypes + chosen] = np.nan
        for row in np.flatnonzero(~np.isnan(gains)) if regularizer == "logdet" else []:
            gains[row] += 0.5 * (log_det(gram, [*chosen, row]) - log_det(gram, chosen))
        options = {"side": side, "regularizer": regularizer, "diversity": 0.5}
        np.testing.assert_allclose(sel.peek("criticism", **options).gain, gains, atol=1e-11)
        sel.add_criticisms(**options)
        np.testing.assert_allclose(sel.inspect(sel.step).gain, gains, atol=1e-11)
        chosen.append(int(np.nanargmax(gains)))
    assert positions(sel.criticisms) == chosen


@pytest.mark.parametrize("local", [False, True])
def test_criticisms_are_the_same_once_the_factor_is_too_large_to_keep(local, monkeypatch):
    kept = summary(X, criticisms=9, labels=LABELS, class_local=local)
    monkeypatch.setattr(criticisms, "MOST_FACTOR_BYTES", 2 * 8 * len(X))
    dropped = summary(X, criticisms=9, labels=LABELS, class_local=local)
    assert snapshot(dropped).ranking(criticisms.Rule()).criticisms.factor is None
    assert picks_of(dropped) == picks_of(kept)
    np.testing.assert_allclose(
        dropped.peek("criticism").schur, kept.peek("criticism").schur, atol=1e-12
    )


def test_a_gain_may_be_negative():
    sel = ck.Selection([-1, 0, 1], kernel=ck.kernels.RBF(gamma=0.1))
    sel.add_prototypes(3)
    np.testing.assert_allclose(sel.history.objective, [0.873, 0.843, 0.884], atol=5e-4)


def test_ties_go_to_the_lowest_position():
    sel = ck.Selection([3.0, -1.0, 1.0, -3.0])
    sel.add_prototypes()
    assert positions(sel.prototypes) == [1]


KERNELS = [
    (RBF, lambda a: pairwise.rbf_kernel(a, gamma=0.3)),
    (ck.kernels.Laplacian(gamma=0.3), lambda a: pairwise.laplacian_kernel(a, gamma=0.3)),
    (ck.kernels.InverseMultiquadric(gamma=2), lambda a: (1 + 2 * cdist(a, a) ** 2) ** -0.5),
    ("cosine", pairwise.cosine_similarity),
    ("linear", pairwise.linear_kernel),
    (ck.kernels.Polynomial(gamma=0.2), lambda a: pairwise.polynomial_kernel(a, gamma=0.2)),
]


@pytest.mark.filterwarnings("ignore:The kernel finds 1 prototype like nothing")
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("kernel", "oracle"), KERNELS)
def test_built_in_kernels(kernel, oracle, form):
    data = normals(300, 6).clip(min=0)
    gram = oracle(data)
    sel = ck.Selection(form(data), kernel=kernel)
    sel.add_prototypes(3)
    seen, chosen = sel.peek(), positions(sel.prototypes)
    np.testing.assert_allclose(seen.kernel_mean, gram.mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(seen.similarity, gram[:, chosen].sum(axis=1), atol=1e-12)
    assert sel.history.mmd2[-1] == pytest.approx(gram.mean() - objective(gram, chosen))


def test_the_kernel_mean_over_several_panels():
    data = normals(4500, 2)
    found = ck.Selection(data, kernel=RBF).peek().kernel_mean
    np.testing.assert_allclose(found, pairwise.rbf_kernel(data, gamma=0.3).mean(axis=0))


def test_the_default_bandwidth_is_the_median_non_zero_squared_distance():
    data = np.vstack([X, X[:20]])
    distances = pdist(data, "sqeuclidean")
    gamma = 1 / np.median(distances[distances > 0])
    np.testing.assert_allclose(ck.Selection(data).witness, rbf(data, data, gamma).mean(axis=0))


def test_assign_and_shares():
    sel = summary(X, kernel=RBF, labels=LABELS)
    chosen, new = np.array(positions(sel.prototypes)), normals(7, seed=1)
    for rows, found in ((X, sel.assign()), (new, sel.assign(new))):
        distances = cdist(rows, X[chosen])
        np.testing.assert_array_equal(found.prototype, chosen[distances.argmin(axis=1)])
        np.testing.assert_array_equal(found.label, LABELS[found.prototype])
        np.testing.assert_allclose(found.distance, distances.min(axis=1))
        witness = rbf(rows, X).mean(axis=1) - rbf(rows, X[chosen]).mean(axis=1)
        np.testing.assert_allclose(found.witness, witness)
    shares = [(sel.assign().prototype == row).mean() for row in chosen]
    np.testing.assert_allclose(sel.prototypes.share, shares)


def test_classes_play_no_part_in_the_nearest_prototype():
    sel = summary(X, labels=LABELS, class_local=True)
    chosen = np.array(positions(sel.prototypes))
    np.testing.assert_array_equal(
        sel.assign().prototype, chosen[cdist(X, X[chosen]).argmin(axis=1)]
    )


def test_explain_puts_the_largest_difference_first():
    sel = summary(X)
    prototype = int(sel.assign().prototype[7])
    difference, found = X[7] - X[prototype], sel.explain(7)
    order = np.argsort(-abs(difference))
    assert found.attrs["prototype"] == prototype
    np.testing.assert_array_equal(found.feature, order)
    np.testing.assert_allclose(found.difference, difference[order])
    np.testing.assert_allclose(found.prototype_value, X[prototype, order])


def test_after_refine_no_swap_of_a_greedy_prototype_helps():
    gram, sel = gram_of(False), ck.Selection(X, kernel=RBF)
    sel.pick(position=3)
    sel.add_prototypes(5)
    sel.refine()
    chosen = positions(sel.prototypes)
    assert chosen[0] == 3
    assert sel.history.mmd2[-1] < sel.history.mmd2[-2]
    swapped = [
        objective(gram, [*chosen[:slot], row, *chosen[slot + 1 :]])
        for slot in range(1, 6)
        for row in set(range(len(X))) - set(chosen)
    ]
    assert max(swapped) <= objective(gram, chosen) + 1e-12


def test_refine_halves_the_mmd_of_64_prototypes():
    sel = ck.Selection(normals(4096, 2))
    sel.add_prototypes(64)
    sel.refine()
    before, after = np.sqrt(sel.history.mmd2[-2:].values)
    assert 0.01 < before < 0.02
    assert after < 0.0075


def test_the_curve_shows_the_mean_mmd2_of_all_random_subsets():
    data, sel = X[:8], ck.Selection(X[:8], kernel=RBF)
    sel.add_prototypes(2)
    gram = rbf(data, data)
    expected = np.mean([gram.mean() - objective(gram, [i, j]) for i in range(8) for j in range(i)])
    (rows,) = ck.charts.mmd_curve(sel).to_dict()["datasets"].values()
    drawn = {row["line"]: row["value"] for row in rows if row["step"] == 2}
    assert drawn == pytest.approx(
        {"random subset": expected, "prototypes": sel.history.mmd2[-1].item()}
    )
