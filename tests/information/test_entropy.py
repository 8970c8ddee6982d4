"""Entropy against closed forms. An unexpected warning fails."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import critickit as ck
from tests.information.data import correlated, mi

NORMAL = np.log(2 * np.pi * np.e) / 2
SHARES = [0.6, 0.3, 0.1]
CODES = np.random.default_rng(1).choice(3, 10_000, p=SHARES)
LABELS = np.array(list("abc"))[CODES]
X, Y = correlated(10_000, 0.8)


def entropy(*args, **options):
    return float(ck.entropy(*args, **options)["entropy"])


@pytest.mark.parametrize("norm", ["max", "euclidean"])
@pytest.mark.parametrize("columns", [1, 3])
def test_entropy_of_standard_normals(norm, columns):
    result = ck.entropy(correlated(20_000, columns=columns)[0], norm=norm)
    assert result["entropy"] == pytest.approx(1.4189 * columns, abs=0.04)
    assert result["entropy"] == pytest.approx(result["local_entropy"].mean())


@pytest.mark.parametrize("factor", [1e7, 1e-7])
def test_entropy_moves_with_the_unit(factor):
    x = correlated(500, columns=2)[0]
    moved = ck.entropy(x * factor)["entropy"] - ck.entropy(x)["entropy"]
    assert moved == pytest.approx(2 * np.log(factor))


def test_only_rounded_values_are_spread():
    x = correlated(500)[0]
    with pytest.warns(ck.DataWarning, match="20 repeated rows"):
        ck.entropy(np.r_[x, x[:10]], textbook=True)
    with pytest.raises(ValueError, match="occurs 10 times"):
        ck.entropy(np.r_[x, np.zeros(10)])
    with pytest.raises(ValueError, match="noise as wide as the rounding step"):
        ck.entropy(x.round(1), textbook=True)
    with pytest.raises(ValueError, match="constant"):
        ck.entropy(np.c_[x, np.ones(500)])


def test_copies_count_once():
    x = correlated(2000)[0]
    assert entropy(np.tile(x, 5)) == entropy(x)
    resampled = np.random.default_rng(0).choice(x, 2000)
    assert entropy(resampled) == pytest.approx(entropy(np.unique(resampled)))


@pytest.mark.parametrize("rounded", [X.round(2), X.round(1), np.diff(np.round(X, 2).cumsum())])
def test_rounded_readings_keep_their_entropy(rounded):
    assert entropy(rounded) == pytest.approx(NORMAL, abs=0.03)


def test_significant_digits_are_spread_over_their_own_step():
    prices = [float(f"{each:.2g}") for each in np.exp(X)]
    assert entropy(prices) == pytest.approx(NORMAL, abs=0.04)


def test_neither_a_wide_column_nor_an_outlier_sets_the_search():
    x = correlated(2000, columns=2)[0] * [1, 1e5]
    assert entropy(x, textbook=True) > 19
    x[0, 0] = 1e7
    assert entropy(x) == pytest.approx(2 * NORMAL + np.log(1e5), abs=0.08)


def test_classes_that_the_rows_are_too_few_to_show_are_allowed_for():
    postcodes = pd.Categorical(np.random.default_rng(0).integers(800, size=2000))
    assert entropy(postcodes, textbook=True) < np.log(800) - 0.2
    assert entropy(postcodes) == pytest.approx(np.log(800), abs=0.05)
    flags = [entropy(each > 0, given=postcodes) for each in X.reshape(5, -1)]
    assert np.mean(flags) == pytest.approx(np.log(2), abs=0.02)
    assert entropy(postcodes.codes % 2 == 0, given=postcodes) == 0


@pytest.mark.parametrize("labels", [LABELS, pd.Categorical(CODES, ordered=True), CODES > 0])
def test_classes_are_counted(labels):
    counts = pd.Series(labels).value_counts()
    assert entropy(labels, units="bits") == pytest.approx(stats.entropy(counts, base=2))


def test_one_class_holds_nothing_and_whole_numbers_have_a_step_of_one():
    assert entropy(["a", "a"]) == 0
    assert entropy(CODES) == pytest.approx(stats.entropy(SHARES), abs=0.02)


@pytest.mark.parametrize("given", [X > 0, np.digitize(X, [-1, 0, 1])])
def test_classes_given_classes_or_a_rating_keep_the_chain_rule(given):
    shared = mi(Y > 1, given, textbook=True)
    assert entropy(Y > 1, given=given) == pytest.approx(entropy(Y > 1) - shared)


@pytest.mark.parametrize("options", [{}, {"norm": "euclidean"}, {"scale": "std"}])
def test_a_mixture_adds_the_entropy_within_its_classes(options):
    table = pd.DataFrame({"label": LABELS, "x": X * 2.0**CODES})
    within = NORMAL + np.log(2) * np.dot(SHARES, range(3))
    assert entropy("x", given="label", data=table, **options) == pytest.approx(within, abs=0.03)
    assert entropy(table, **options) == pytest.approx(within + stats.entropy(SHARES), abs=0.03)


@pytest.mark.parametrize("norm", ["max", "euclidean"])
@pytest.mark.parametrize("given", [X, 1e6 * X, X.round(1), pd.DataFrame({"x": X, "l": LABELS})])
def test_a_normal_given_another_keeps_its_residual(given, norm):
    assert entropy(50 * Y, given=given, norm=norm) == pytest.approx(NORMAL + np.log(30), abs=0.03)


def test_a_class_given_a_number():
    z, noise = correlated(10_000, 0)
    # The chance that z + noise > 0 is uniform, and a coin of uniform bias holds half a nat.
    assert entropy(z + noise > 0, given=z) == pytest.approx(0.5, abs=0.03)
    assert entropy(z > 0, given=z) == pytest.approx(0, abs=0.01)


def test_classes_too_rare_for_their_rows_warn():
    labels = np.r_[["odd"], LABELS[1:200]]
    assert entropy(X[:200], given=labels) == entropy(X[1:200], given=labels[1:])
    ids = [f"id-{number}" for number in range(200)]
    with pytest.warns(ck.DataWarning, match="200 rows are too few for 200 classes"):
        assert entropy(ids) == pytest.approx(np.log(200))
    with pytest.raises(ValueError, match="labels that repeat"):
        entropy(X[:200], given=ids)


def test_numbers_given_themselves_are_refused():
    x = np.random.default_rng(0).normal(size=(100, 2))
    with pytest.raises(ValueError, match="given holds the values of"):
        ck.entropy(x, given=x[:, 1])
