"""The scale from 0 to 1, and ratings, which are counted. An unexpected warning fails."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

import critickit as ck
from tests.information.data import correlated, mi, quietly

X, Y = correlated(1000)
A, B = np.digitize([X, Y], [-1.2, -0.4, 0.4, 1.2]) + 1


def correlation(*args, **options):
    return float(ck.mutual_information(*args, **options).correlation)


@pytest.mark.parametrize("rho", [-0.5, 0.9])
def test_a_gaussian_pair_gives_its_own_correlation_in_any_units(rho):
    pair = correlated(10_000, rho)
    assert correlation(*pair) == correlation(*pair, units="bits")
    assert correlation(*pair) == pytest.approx(abs(rho), abs=0.04)


def test_given_a_third_gaussian_it_is_the_partial_correlation():
    z, a, b = np.random.default_rng(0).normal(size=(3, 5000))
    assert correlation(z + a, z + a + b, given=z) == pytest.approx(np.sqrt(0.5), abs=0.02)


def test_classes_that_are_fixed_give_one():
    assert correlation(X > 2, X > 2) == correlation(A, A > 3) == pytest.approx(1)
    assert correlation(A, A, given=B) == pytest.approx(1)
    assert correlation(X, X > 1) == pytest.approx(1, abs=0.01)


def test_a_constant_or_a_negative_estimate_gives_zero():
    assert quietly(correlation, X, np.ones(1000)) == 0
    result = ck.mutual_information(*correlated(200, 0, seed=3), lag=range(6), k=[2, 3])
    assert result["correlation"].dims == ("lag", "k")
    assert ((result["correlation"] == 0) == (result["mi"] <= 0)).all()
    assert (result["mi"] < 0).any()


def test_a_figure_says_whether_chance_explains_it_and_whether_it_is_a_bound():
    table = pd.DataFrame({"x": X, "y": Y, "noise": np.roll(X, 1), "cube": X**3})
    scores = quietly(ck.pairwise_mi, table, "x")
    assert scores["by_chance"].values.tolist() == [False, True, False]
    assert scores["at_least"].values.tolist() == [False, False, True]
    for tested in 0, 39:
        scan = ck.mutual_information(X, Y, lag=[0, 1], k=[3, 9], permutations=tested)
        assert scan["by_chance"].values.tolist() == [[False, False], [True, True]]


def test_a_normalized_table_has_its_band_and_error_on_that_scale():
    table = pd.DataFrame({"x": X, "y": Y, "noise": X[::-1], "rating": B})
    nats, scaled = (
        ck.pairwise_mi(table, "x", normalize=each, permutations=9, std_error=True)
        for each in (False, True)
    )
    assert scaled.name == "correlation"
    assert scaled.sel(feature="y") == correlation(Y, X)
    assert (scaled == nats["correlation"]).all()
    assert (scaled["mi"] == nats).all()
    assert (scaled["p_value"] == nats["p_value"]).all()
    np.testing.assert_allclose(scaled["null_high"], np.sqrt(1 - np.exp(-2 * nats["null_high"])))
    slope = (1 - scaled[0] ** 2) / scaled[0]
    assert scaled["std_error"][0] == pytest.approx(float(slope * nats["std_error"][0]), rel=0.02)
    assert scaled["std_error"][0] < scaled["std_error"][1] < 0.2


@pytest.mark.parametrize("options", [{}, {"seed": 1}, {"scale": "rank"}, {"estimator": "ksg2"}])
@pytest.mark.parametrize("other", [B, B * 1.0, B > 2, np.array(list("-abcde"))[B]])
def test_ratings_are_counted_exactly(other, options):
    result = ck.mutual_information(A, other, **options)
    plain = (result["local_mi"] - result["correction"]).mean()
    assert plain == pytest.approx(mutual_info_score(A, other))
    assert "Counted the values of 'x'" in result.attrs["notes"]


def test_ratings_are_counted_given_a_rating_and_in_a_table():
    given = np.roll(A, 1)
    assert quietly(mi, A, B, given=given) == quietly(
        mi, A, B, given=given, discrete=["x", "y", "given"]
    )
    matrix = ck.pairwise_mi({"a": A, "b": B, "x": X[::-1]})
    assert matrix.loc["a", "b"] == mi(A, B, discrete="both")
    assert matrix.attrs["notes"].count("Counted") == matrix.attrs["notes"].count("jitter") == 1
    assert matrix.loc["a", "x"] == mi(A, X[::-1], discrete=None)


def test_ratings_can_still_be_taken_as_numbers():
    assert mi(A, B, discrete=None, textbook=True) == pytest.approx(0.13312713)
    assert mi(A, B, discrete=None, seed=1) != mi(A, B, discrete=None)


def test_ratings_in_too_many_cells_to_count_stay_numbers():
    many = np.random.default_rng(0).integers(1, 6, (1000, 5))
    result = ck.mutual_information(many, B)
    assert result.attrs["estimator"] == "ksg1"
    assert result["mi"] == pytest.approx(0, abs=0.05)
