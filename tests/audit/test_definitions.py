"""The closed forms against brute force."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from critickit.auditing.cell_model import ArcsinhScaler, conditionals, refit
from critickit.auditing.label_votes import Discriminant, fit_ridge
from critickit.auditing.twins import repeats_by_chance
from critickit.core import nearest_rows as search
from critickit.core.blocks import row_keys

RIDGE = 0.05


def design(rows, numbers, gaps=0.0):
    """Correlated numbers, a class of three one-hot columns, and the column of ones."""
    random = np.random.default_rng(rows)
    values = random.normal(size=(rows, numbers)) @ random.normal(size=(numbers, numbers))
    values[random.random(values.shape) < gaps] = np.nan
    return np.column_stack([values, np.eye(3)[np.arange(rows) % 3], np.ones(rows)])


def penalty(matrix):
    return np.diag([RIDGE * len(matrix)] * (matrix.shape[1] - 1) + [0])


@pytest.mark.parametrize(("rows", "numbers"), [(40, 4), (12, 30)])
def test_a_residual_is_that_of_a_ridge_regression_without_the_row(rows, numbers):
    matrix = design(rows, numbers)
    ((_, given),) = conditionals(matrix, refit(matrix, None, RIDGE), np.ones(rows, bool))
    residuals = given.pull / given.diagonal(slice(None))
    for row, column in [(0, 0), (5, 3), (11, 1)]:
        others = np.arange(matrix.shape[1]) != column
        x, y = np.delete(matrix, row, 0)[:, others], np.delete(matrix, row, 0)[:, column]
        slopes = np.linalg.solve(x.T @ x + penalty(matrix)[others][:, others], x.T @ y)
        expected = matrix[row, column] - matrix[row, others] @ slopes
        assert residuals[row, column] == pytest.approx(expected)


@pytest.mark.parametrize("fitted", [True, False])
def test_gaps_are_integrated_out_for_numbers_and_classes(fitted):
    matrix = design(60, 5, gaps=0.25)
    precision = refit(matrix, refit(matrix, None, RIDGE), RIDGE)
    checked = 0
    for rows, given in conditionals(matrix, precision, np.full(60, fitted)):
        for place, row in enumerate(matrix[rows]):
            seen, filled = ~np.isnan(row), given.filled[place]
            scatter = np.linalg.inv(precision) - fitted * np.outer(filled, filled)
            own = np.linalg.inv(scatter[seen][:, seen])
            np.testing.assert_allclose(filled, scatter[:, seen] @ own @ row[seen], atol=1e-9)
            np.testing.assert_allclose(given.diagonal(slice(None))[place, seen], own.diagonal())
            changed = np.array([[*row[:5], *marks, 1] for marks in np.eye(3)])[:, seen]
            distance = row[seen] @ own @ row[seen]
            assert given.distance[place] == pytest.approx(distance)
            savings = distance - np.vecdot(changed @ own, changed)
            np.testing.assert_allclose(given.savings(slice(5, 8))[place], savings, atol=1e-9)
            checked += 1
    assert checked == 60


def test_refitting_reaches_the_maximum_likelihood_behind_the_gaps():
    random = np.random.default_rng(0)
    truth = np.array([[1, 0.8], [0.8, 1]])
    matrix = np.column_stack([random.multivariate_normal([0, 0], truth, 400), np.ones(400)])
    matrix[matrix[:, 0] > 0.3, 1] = np.nan
    precision = None
    for _ in range(200):
        precision = refit(matrix, precision, 0)
    # With gaps in one column, that is its regression on the complete rows.
    complete = matrix[~np.isnan(matrix[:, 1])]
    slopes, (squares,), *_ = np.linalg.lstsq(complete[:, [0, 2]], complete[:, 1])
    np.testing.assert_allclose(-precision[1, [0, 2]] / precision[1, 1], slopes, rtol=1e-5)
    assert 1 / precision[1, 1] / 400 == pytest.approx(squares / len(complete))


def test_the_ridges_vote_is_that_of_a_fit_without_the_row():
    random = np.random.default_rng(0)
    points, labels = random.normal(size=(40, 6)), np.arange(40) % 3
    model = fit_ridge(points, labels, 3, seed=0)
    features = model.features(points)
    votes = model.vote(features, labels, np.ones(40, bool))
    ridge = 1 / model.inverse[0] - features[:, 0] @ features[:, 0]
    gram = np.exp(-model.gamma * cdist(points, points, "sqeuclidean"))
    targets = np.eye(3)[labels] - model.shares
    for row in range(40):
        rest = np.arange(40) != row
        weights = np.linalg.solve(gram[rest][:, rest] + ridge * np.eye(39), targets[rest])
        np.testing.assert_allclose(votes[row], gram[row, rest] @ weights + model.shares, atol=1e-6)


def test_the_discriminants_distances_are_those_of_a_fit_without_the_row():
    points, labels = np.random.default_rng(0).normal(size=(30, 4)), np.arange(30) % 3

    def means_and_scatter(rows):
        means = np.array([points[rows & (labels == each)].mean(axis=0) for each in range(3)])
        offsets = (points - means[labels])[rows]
        return means, offsets.T @ offsets

    model = Discriminant.fit(points, labels, 3)
    shrinkage = (
        np.linalg.inv(model.whitening @ model.whitening.T) - means_and_scatter(labels >= 0)[1]
    )
    np.testing.assert_allclose(shrinkage, shrinkage[0, 0] * np.eye(4), atol=1e-9)
    fitted = np.arange(30) < 20
    for row, found in enumerate(model.distances(points, labels, fitted)):
        means, scatter = means_and_scatter((np.arange(30) != row) | ~fitted)
        inverse = np.linalg.inv(scatter + shrinkage)
        np.testing.assert_allclose(
            found, cdist(points[[row]], means, "mahalanobis", VI=inverse)[0] ** 2
        )


def true_neighbours(points, k):
    distances = cdist(points, points) + np.diag(np.full(len(points), np.inf))
    return distances.argsort(axis=1)[:, :k], np.sort(distances)[:, :k]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, lambda points: points + 1e8])
def test_neighbours_are_those_of_all_pairs(form):
    points = np.random.default_rng(0).normal(size=(700, 7))
    found, (rows, distances) = search.nearest_rows(form(points), 5, 0), true_neighbours(points, 5)
    np.testing.assert_array_equal(found.rows, rows)
    np.testing.assert_allclose(found.distances, distances, rtol=1e-6)


def test_clusters_keep_most_neighbours_and_every_close_pair(monkeypatch):
    monkeypatch.setattr(search, "MOST_EXACT", 100)
    monkeypatch.setattr(search, "ROWS_PER_CLUSTER", 50)
    points = np.random.default_rng(0).normal(size=(2000, 6))
    points[1900:] = points[:100] + 1e-3
    found = search.nearest_rows(points, 5, seed=0)
    np.testing.assert_array_equal(found.rows[1900:, 0], np.arange(100))
    assert (found.rows[:, :, None] == true_neighbours(points, 5)[0][:, None]).any(2).mean() > 0.85


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_equal_rows_and_no_others_share_a_key(form):
    points = np.random.default_rng(0).integers(-1, 2, (200, 4)) * np.tile([[1.0], [-1]], (100, 1))
    expected = (points[:, None] == points).all(axis=2).argmax(axis=1)
    np.testing.assert_array_equal(
        row_keys(form(points)), np.unique(expected, return_inverse=True)[1]
    )


def test_a_repeat_is_chance_where_another_row_is_one_cell_away():
    cells = np.unique(np.random.default_rng(0).integers(0, 12, (300, 5)), axis=0) * 1.0
    expected = ((cells[:, None] != cells).sum(axis=2) == 1).any(axis=1)
    assert 0 < expected.mean() < 0.1
    np.testing.assert_array_equal(repeats_by_chance(cells), expected)


def test_a_warp_bends_only_skewed_columns_and_can_be_undone():
    normal = np.random.default_rng(0).normal(size=2000)
    values = np.column_stack([normal, np.exp(normal)])
    scaler = ArcsinhScaler.fit(values)
    assert np.corrcoef(scaler.apply(values).T, normal)[2].min() > 0.998
    np.testing.assert_allclose(scaler.undo(scaler.apply(values)), values)
