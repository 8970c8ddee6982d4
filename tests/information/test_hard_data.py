"""Data on which a bare KSG formula is silently wrong. Any warning not expected fails a test."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

import critickit as ck
from tests.information.data import correlated, drifting, mi, quietly


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.mark.parametrize(
    "options", [{}, {"estimator": "ksg2"}, {"discrete": None}, {"theiler": 2}, {"given": range(99)}]
)
def test_a_constant_against_anything_is_exactly_zero(options, random):
    for other in (random.normal(size=99), random.random(99) < 0.5, np.zeros(99)):
        for pair in ((np.full(99, 0.1), other), (other, ["same"] * 99)):
            with pytest.warns(ck.DataWarning, match="constant"):
                assert mi(*pair, **options) == 0


@pytest.mark.parametrize("scale", ["std", "rank", None])
def test_independent_rounded_values_give_about_zero(scale, random):
    rounded = (random.normal(size=(2, 3000)) * 5).round() / 5
    assert mi(*rounded, scale=scale) == pytest.approx(0, abs=0.04)
    assert mi(*random.integers(0, 6, (2, 3000)), scale=scale) == pytest.approx(0, abs=0.01)


def test_sorted_columns_get_jitter_of_their_own():
    x = np.repeat([0, 1, 2, 3], 500)
    assert quietly(mi, x, x * 2, discrete=None) == pytest.approx(np.log(4), abs=0.05)


def test_ties_left_in_warn(random):
    with pytest.warns(ck.DataWarning, match="ties='jitter'"):
        assert mi(*random.normal(size=(2, 3000)).round(1), ties="keep") > 1


@pytest.mark.parametrize("dtype", [bool, int, float, str])
def test_a_fair_coin_against_itself(dtype):
    coin = (np.arange(200) % 2 == 0).astype(dtype)
    assert mi(coin, coin) == pytest.approx(np.log(2))


def test_a_normal_shifted_by_a_label_in_either_order(random):
    label = random.random(10_000) < 0.5
    x = random.normal(size=10_000) + 2 * label
    assert mi(x, label) == mi(label, x) == pytest.approx(0.337, abs=0.015)


def test_a_class_of_one_is_dropped():
    x, y = correlated(100)
    labels = np.where(y > 0, "up", "down")
    labels[7] = "odd"
    result = ck.mutual_information(x, labels)
    assert "Left out 1 row alone in a class" in result.attrs["notes"]
    assert 7 not in result["position"]
    assert result["mi"] == pytest.approx(mi(np.delete(x, 7), np.delete(labels, 7)))


def test_classes_of_one_do_not_pull_a_series_towards_zero(random):
    labels = np.r_[random.integers(4, size=800), 4 + np.arange(200)][random.permutation(1000)]
    x, labels = labels % 4 + random.random(1000), pd.Categorical(labels)
    result = ck.mutual_information(x, labels, theiler=2, permutations=5, std_error=True)
    assert result.sizes["sample"] == 800
    assert result["mi"] == pytest.approx(np.log(4), abs=0.05)


def test_a_design_more_even_than_any_sample_gives_zero(random):
    town = pd.Categorical(np.repeat(np.arange(100), 2)[order := random.permutation(200)])
    rent = (np.tile([0, 10], 100) + random.random(200))[order]
    assert mi(town, rent, textbook=True) < -0.4
    result = ck.mutual_information(town, rent, k=[1, 3], permutations=19)
    np.testing.assert_allclose(result["mi"], 0, atol=1e-12)
    np.testing.assert_allclose(result["local_mi"].mean("sample"), 0, atol=1e-12)
    assert (result["correction"] > 0.4).all()
    assert (result["p_value"] == 1).all()
    table = pd.DataFrame({"town": town, "rent": rent})
    assert "raises it to 0" in ck.pairwise_mi(table, "rent").attrs["notes"]
    assert ck.FeatureSelection(table, target="rent").peek()["alone"].item() == 0


def test_a_constant_column_that_was_not_asked_about_gets_a_note():
    x, y = correlated(100)
    table = pd.DataFrame({"x": x, "y": y, "same": 1})
    scores = ck.pairwise_mi(table, "y")
    assert scores.loc["same"] == 0
    assert "'same' is constant" in scores.attrs["notes"]
    with pytest.warns(ck.DataWarning, match="'same' is constant"):
        ck.pairwise_mi(table, "same")


def test_classes_beside_numbers_are_encoded(random):
    label = random.choice(list("abc"), 3000)
    table = pd.DataFrame({"label": label, "noise": random.normal(size=3000)})
    y = random.random(3000) + (label == "b") + 2 * (label == "c")
    result = ck.mutual_information(table, y)
    assert result["mi"] == pytest.approx(np.log(3), abs=0.1)
    assert "holds the link: 'label'" in result.attrs["notes"]
    whole = ck.mutual_information(table, y, textbook=True)
    assert whole["mi"] == pytest.approx(np.log(3), abs=0.1)
    assert "Encoded 'label'" in whole.attrs["notes"]


def test_whole_records_reveal_copies_that_rounding_hides(random):
    table = pd.DataFrame(random.normal(size=(500, 3)), columns=list("abc")).round({"a": 0, "b": 1})
    assert mi("a", "b", data=pd.concat([table, table[:200]])) == mi("a", "b", data=table)


def test_a_crowd_of_zeros_is_no_duplication(random):
    x, y = np.where(random.random(2000) < 0.5, 0, random.normal(size=(2, 2000)))
    assert ck.mutual_information(x, y).attrs["warnings"] == ""


def test_penguins_have_ties_but_no_duplicates(penguins):
    pair = penguins[["flipper_length_mm", "body_mass_g"]].dropna()
    result = ck.mutual_information(*pair, data=pair)
    assert result["mi"] == pytest.approx(0.67, abs=0.04)
    assert "ties" in result.attrs["notes"]
    assert mi(*reversed(pair.columns), data=pair) == result["mi"]


def test_a_window_wider_than_the_memory_adds_no_bias():
    pair = drifting(1000, 0.5)
    assert mi(*pair, theiler=100) == pytest.approx(mi(*pair), abs=0.02)
    assert mi(*pair, theiler=100, textbook=True) > mi(*pair) + 0.15


def test_a_table_sorted_by_x_is_not_a_drifting_series():
    x, y = correlated(1000, 0.95)
    assert mi(np.sort(x), y[np.argsort(x)]) == pytest.approx(mi(x, y))


@pytest.mark.parametrize("estimator", ["ksg1", "ksg2"])
def test_x_against_itself_is_saturated(estimator):
    x = correlated(1000)[0]
    for pair in ((x, x), (x, 1 - 2 * x), (x.round(1), x.round(1))):
        with pytest.warns(ck.DataWarning, match="saturated"):
            mi(*pair, estimator=estimator)


def test_too_few_rows():
    with pytest.warns(ck.DataWarning, match="200 rows are too few for 10 dimensions"):
        mi(*correlated(200, columns=5), textbook=True)


def test_the_same_call_gives_the_same_bits_and_leaves_global_state_alone():
    x, y = np.round(correlated(300), 1)
    before = np.random.get_state()  # noqa: NPY002
    first, second, other = (
        ck.mutual_information(x, y, permutations=5, std_error=True, seed=seed) for seed in (0, 0, 1)
    )
    assert first.identical(second)
    assert first["mi"] != other["mi"]
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002


def test_ordinary_tables_raise_no_doubt(penguins):
    tables = [
        penguins.dropna().astype({"year": "category"}),
        datasets.load_iris(as_frame=True).frame,
        datasets.load_wine(as_frame=True).frame,
        datasets.load_diabetes(as_frame=True, scaled=False).frame,
    ]
    assert [ck.pairwise_mi(table).warnings for table in tables] == [""] * len(tables)


def test_copies_are_whole_records_but_for_ids_and_batches(penguins):
    once, pair = penguins.dropna(), ("flipper_length_mm", "body_mass_g")
    some = pd.concat([once, once[:100]], ignore_index=True)
    tables = [some, some.assign(row_id=some.index)] + [
        pd.concat(once.assign(batch=each) for each in batches)
        for batches in (["old", "new"], pd.to_datetime(["2020", "2021", "2022"]))
    ]
    assert [mi(*pair, data=table) for table in tables] == [mi(*pair, data=once)] * 4


def test_records_that_differ_elsewhere_are_no_copies(random):
    x, y = np.tile(correlated(500), 2)
    table = pd.DataFrame({"x": x, "y": y, "other": random.normal(size=1000)})
    assert ck.mutual_information("x", "y", data=table).attrs["warnings"] == ""


def test_differences_of_rounded_values_are_no_copies(random):
    levels = (40 + 1.8 * random.normal(size=(2, 2000)).round(1)).round(2)
    assert ck.mutual_information(*np.diff(levels)).attrs["warnings"] == ""
