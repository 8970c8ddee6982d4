"""With no option given, data whose answer is known gets it. Any warning fails."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score

import critickit as ck
from tests.information.data import correlated, gaussian_mi, mi

ROWS = 2000
X, Y = correlated(ROWS, 0.9)


@pytest.fixture
def random():
    return np.random.default_rng(2)


def classes(*arrays):
    return [pd.Categorical(each) for each in arrays]


@pytest.mark.parametrize(
    "spoilt", [np.r_[1e6, X[1:]], np.r_[[-9999] * 20, X[20:]], stats.cauchy.ppf(stats.norm.cdf(X))]
)
def test_outliers_and_heavy_tails_cost_nothing(spoilt):
    assert mi(spoilt, Y) == pytest.approx(gaussian_mi(0.9), abs=0.06)
    assert mi(np.r_[1e6, X[1:]], Y, scale="std") < 0.6


@pytest.mark.parametrize(
    ("x", "y", "given"),
    [
        (X, Y, None),
        (X.round(1), Y.clip(min=0), None),
        (X, Y > 0, None),
        (X.round().clip(-2, 2), Y.round().clip(-2, 2), None),
        (X, Y, np.roll(X, 1) + Y),
        (np.c_[X + np.roll(X, 1), np.roll(X, 1), np.roll(X, 2)], Y, None),
    ],
    ids=["numbers", "ties", "a class", "ratings", "given", "a view"],
)
def test_a_rising_transform_changes_nothing(x, y, given):
    bent = None if given is None else given**3
    assert mi(np.exp(3 * x), np.arctan(y * 1.0), given=bent) == mi(x, y * 1.0, given=given)


def test_a_shared_spike_counts_in_full(random):
    sold = random.random(ROWS) < 0.5
    assert mi(X * sold, Y * sold) == pytest.approx(np.log(2) + gaussian_mi(0.9) / 2, abs=0.05)


@pytest.mark.parametrize(
    ("count", "other", "rows"), [(50, 50, 2000), (25, 25, 300), (600, 2, 2000)]
)
def test_unrelated_classes_share_nothing(count, other, rows, random):
    pairs = [classes(*random.integers([count, other], size=(rows, 2)).T) for _ in range(8)]
    assert np.mean([mi(*pair) for pair in pairs]) == pytest.approx(0, abs=0.025)
    assert mi(*pairs[0], textbook=True) == pytest.approx(mutual_info_score(*pairs[0]))


@pytest.mark.filterwarnings("ignore:.*too few others")
@pytest.mark.parametrize("age", [X, np.digitize(X, [-1, 0, 1])], ids=["number", "class"])
def test_postcodes_tell_nothing_of_a_flag_given_age(age, random):
    postcode, flag = pd.Categorical(random.integers(300, size=ROWS)), random.random(ROWS) < 0.3
    assert mi(postcode, flag, given=age) == pytest.approx(0, abs=0.025)
    assert mi(postcode, flag, given=age, textbook=True) > 0.04


def test_related_classes_keep_their_figure(random):
    x, other = random.integers(50, size=(2, ROWS))
    copied = np.where(np.arange(ROWS) % 2, x, other)
    assert mi(*classes(x, copied)) == pytest.approx(1.31, abs=0.1)
    assert mi(*classes(x, (x + other % 10) % 50)) == pytest.approx(np.log(5), abs=0.03)


def test_a_class_that_fixes_another_keeps_its_entropy(random):
    town = random.zipf(1.3, ROWS) % 500
    result = ck.mutual_information(*classes(town, town % 40))
    assert result["mi"] == pytest.approx(stats.entropy(np.bincount(town % 40)))
    assert result["correlation"] == pytest.approx(1)


@pytest.mark.parametrize("kept", [1, 0.7])
@pytest.mark.parametrize("kind", [np.asarray, pd.Categorical])
def test_a_panel_crosses_countries_with_years(kind, kept, random):
    country, step = np.divmod(np.flatnonzero(random.random(1680) < kept), 12)
    assert mi(kind(country), 1950 + 5 * step) == pytest.approx(0, abs=1e-9 if kept == 1 else 0.02)


def test_the_correction_is_a_part_of_each_rows_value(random):
    result = ck.mutual_information(*classes(*random.integers(30, size=(2, 500))), units="bits")
    plain = np.log2(500 * (result["n_xy"] + 1) / ((result["n_x"] + 1) * (result["n_y"] + 1)))
    np.testing.assert_allclose(result["local_mi"], plain + result["correction"], atol=1e-12)
    assert result["mi"] == pytest.approx(result["local_mi"].mean())


def test_a_table_shares_the_defaults_and_textbook(random):
    table = pd.DataFrame(
        {"x": np.exp(4 * X), "y": Y, "zip": classes(random.integers(80, size=ROWS))[0]}
    )
    table["shop"] = table["zip"].to_numpy()[::-1].astype(str)
    for options in {}, {"textbook": True}:
        matrix = ck.pairwise_mi(table, **options)
        for pair in ("x", "y"), ("zip", "shop"):
            assert matrix.loc[pair] == mi(*pair, data=table, **options)
