"""Data in the forms that people have it, bad arguments, and what the results carry."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from scipy import sparse

import critickit as ck
from tests.information.data import correlated, mi, quietly

X, Y = (np.array(correlated(120)) * 1000).round()
TABLE = pd.DataFrame({"a": X, "b": Y})
#: Each public function, on a table with columns a and b.
FUNCTIONS = {
    "mutual_information": lambda data, **more: ck.mutual_information("a", "b", data=data, **more),
    "entropy": lambda data, **more: ck.entropy(["a", "b"], data=data, **more),
    "pairwise_mi": lambda data, **more: ck.pairwise_mi(data, **more).to_dataset(promote_attrs=True),
}
each_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)


def read_only(values):
    values = values.copy()
    values.flags.writeable = False
    return values


@pytest.mark.parametrize(
    "form",
    [
        list,
        np.float32,
        np.int16,
        read_only,
        pd.Series,
        pl.Series,
        xr.DataArray,
        np.ma.masked_invalid,
        lambda values: pd.array(values, "Int64"),
        lambda values: np.asfortranarray(values[:, None]),
    ],
)
def test_any_form_of_array_gives_the_same_estimate(form):
    x = form(X)
    assert mi(x, form(Y)) == mi(X, Y)
    assert ck.entropy(form(np.unique(X)))["entropy"] == ck.entropy(np.unique(X))["entropy"]
    assert (np.ravel(np.asarray(x)) == X).all()


@each_function
@pytest.mark.parametrize(
    "table", [pl.DataFrame({"a": X, "b": Y}), TABLE.to_xarray(), {"a": X, "b": Y}]
)
def test_any_form_of_table_gives_the_same_result(function, table):
    assert function(table).identical(function(TABLE))


def test_names_and_values_can_be_mixed():
    assert mi("a", Y, data=TABLE) == mi(["a"], list(Y), data=TABLE) == mi(X, Y)
    assert mi(0, 1, data=np.c_[X, Y]) == mi(X, Y)


@pytest.mark.parametrize("names", [("a.b[0]", "<b>体重</b> kg"), (7, 0)])
def test_awkward_column_names_show_as_typed(names):
    table = TABLE.set_axis(names, axis="columns")
    result = ck.mutual_information(*names, data=table)
    assert (result.attrs["x"], result.attrs["y"]) == tuple(map(str, names))
    assert ck.pairwise_mi(table).sel(feature=names[0], other=names[1]) == result["mi"] == mi(X, Y)


INDEXES = {
    "text": pd.Index([f"row {number}" for number in range(120)]),
    "dates": pd.date_range("2020-01-01", periods=120),
    "repeats": pd.Index(np.arange(120) // 2),
    "levels": pd.MultiIndex.from_product([range(60), ["l", "r"]], names=["radius", "side"]),
}


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
def test_results_carry_the_index(index):
    table = TABLE.set_axis(index)
    for result in (ck.mutual_information(X, table["b"]), ck.entropy(table)):
        assert result.get_index("sample").tolist() == index.tolist()
        assert result.to_dataframe()["position"].unique().tolist() == list(range(120))


@pytest.mark.parametrize("engine", ["h5netcdf", "scipy"])
@pytest.mark.parametrize("index", ["text", "dates", "repeats"])
def test_results_save_as_netcdf(index, engine, tmp_path):
    table = TABLE.set_axis(INDEXES[index])
    results = [function(table) for function in FUNCTIONS.values()]
    results.append(FUNCTIONS["mutual_information"](table, k=[2, 3], permutations=3, scale=None))
    for number, result in enumerate(results):
        result.to_netcdf(tmp_path / f"{number}.nc", engine=engine)
        xr.testing.assert_identical(
            xr.load_dataset(tmp_path / f"{number}.nc", engine=engine), result
        )


def test_indexes_in_different_orders_are_refused_but_a_lag_is_not():
    with pytest.raises(ValueError, match="in another order"):
        mi(TABLE["a"], TABLE["b"].sort_values())
    lagged = ck.mutual_information(TABLE["a"][1:], TABLE["b"][:-1])
    assert "paired by position" in lagged.attrs["notes"]


@pytest.mark.parametrize(
    "gappy",
    [
        np.r_[X[:5], np.nan, X[6:]],
        [*X[:5], None, *X[6:]],
        pd.array([*X[:5], pd.NA, *X[6:]], "Int64"),
        pd.to_datetime(pd.Series([*X[:5], None, *X[6:]]), unit="s"),
        np.ma.masked_array(X, np.arange(120) == 5),
    ],
)
def test_missing_rows_are_dropped_and_positions_refer_to_the_input(gappy):
    result = ck.mutual_information(gappy, Y)
    clean = ck.mutual_information(np.delete(X, 5), np.delete(Y, 5))
    assert result["mi"] == clean["mi"]
    assert "Dropped 1 of 120 rows with missing values in 'x'" in result.notes
    assert (result["neighbours"].values == result["position"].values[clean["neighbours"]]).all()


@each_function
def test_an_empty_row_is_dropped_or_refused(function):
    table = TABLE.reindex(range(121))
    assert (result := function(table)).equals(function(TABLE))
    assert "missing values in 'a', 'b'" in result.notes
    with pytest.raises(ValueError, match="missing='drop'"):
        function(table, missing="raise")


@each_function
@pytest.mark.parametrize("stray", ["?", ">3", -np.inf])
def test_a_stray_or_an_infinity_is_a_gap(function, stray):
    table = TABLE.assign(b=[*Y[:50], stray, *Y[51:]])
    # Only what may be a mistyped number is doubted.
    with pytest.warns(ck.DataWarning) if stray == ">3" else nullcontext():
        result = function(table)
    assert f"{stray!r} in 1 row of column 'b'" in result.attrs["notes"] + result.attrs["warnings"]
    assert result.equals(quietly(function, TABLE.assign(b=TABLE["b"].mask(TABLE.index == 50))))
    with pytest.raises(ValueError, match="missing='drop'"):
        function(table, missing="raise")


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_target_given_as_its_column_is_no_feature(library):
    table = library({"a": X, "b": Y, "c": X[::-1].copy()})
    assert ck.pairwise_mi(table, target=table["b"]).identical(ck.pairwise_mi(table, target="b"))


def test_a_list_of_whole_numbers_is_a_target_for_an_array():
    array, codes = np.c_[X, Y, X[::-1]], np.digitize(Y, [-400, 400])
    assert ck.pairwise_mi(array, codes.tolist()).identical(ck.pairwise_mi(array, codes))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"lag": range(10**12)}, ValueError, "lag=999,999,999,999 leaves too few"),
        ({"lag": range(-(10**12), 5)}, ValueError, "swap the two series"),
        ({"lag": range(15_000)}, ValueError, "lag, with 15,000 values, .* Use fewer lags"),
        ({"past": 10**30}, ValueError, "past=1,000.* leaves too few"),
        ({"past": 15_000}, ValueError, "past=15,000 on 20,000 rows"),
        ({"lag": np.timedelta64(1, "D")}, TypeError, "lag must be a whole number"),
        ({"lag": pd.to_timedelta([1, 2], "D")}, TypeError, "lag must be a whole number"),
        ({"past": np.timedelta64(1, "ns")}, TypeError, "past must be a whole number"),
    ],
)
def test_an_impossible_lag_is_refused_at_once(options, error, message):
    with pytest.raises(error, match=message):
        ck.transfer_entropy(*correlated(20_000), **options)


def test_an_empty_column_is_left_out():
    table = TABLE.assign(c=np.nan)
    assert mi(["a", "c"], "b", data=table) == mi(X, Y)
    assert ck.entropy(table).equals(ck.entropy(TABLE))
    matrix = ck.pairwise_mi(table)
    assert matrix.shape == (2, 2)
    assert "'c': it holds no values" in matrix.attrs["notes"]


@each_function
@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.assign(a=X + 1j, b=Y + 1j), "'a'.* holds complex"),
        (TABLE[:0], "data has no rows"),
        ({"a": X, "b": Y[1:]}, "differ in length"),
    ],
)
def test_unusable_data_is_named(function, table, message):
    with pytest.raises(ValueError, match=message):
        function(table)


@pytest.mark.parametrize("scale", ["std", "rank", None])
@pytest.mark.parametrize(("factor", "shift"), [(1e7, 0), (1e-7, 0), (1e-200, 0), (1, 1e10)])
def test_unit_and_origin_change_nothing(factor, shift, scale):
    x, y = np.round(correlated(500), 1) * 10
    moved = mi(x * factor + shift, y * factor + shift, scale=scale)
    assert moved == pytest.approx(mi(x, y, scale=scale), abs=1e-3)


def test_labels_in_any_form_are_the_same_classes():
    codes = np.digitize(Y, [-400, 400])
    words = np.array(["low", "mid", "high"])[codes]
    forms = [words, words[:, None], pd.Categorical(codes), pl.Series(words, dtype=pl.Categorical)]
    assert {mi(X, labels) for labels in forms} == {mi(X, codes[:, None], discrete="y")}


@each_function
@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"k": 120}, ValueError, "Use k=119 or less"),
        ({"k": 0}, ValueError, "k must be a whole number of at least 1"),
        ({"k": 2.5}, TypeError, "k must be a whole number"),
        ({"units": "Bits"}, ValueError, "Did you mean 'bits'"),
        ({"unit": "bits"}, TypeError, "Did you mean 'units'"),
    ],
)
def test_a_bad_option_gets_advice(function, options, error, message):
    with pytest.raises(error, match=message):
        function(TABLE, **options)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ("B", {}, "y: there is no column 'B'. Did you mean 'b'"),
        (Y[1:], {}, "data has 120, y has 119"),
        ([f"id-{number}" for number in range(120)], {}, "labels in y .* are all different"),
        ("b", {"k": []}, "k must list"),
        ("b", {"theiler": 60}, "theiler=60"),
        ("b", {"k": 70, "std_error": True}, "std_error=True .* at least 142"),
        ("b", {"given": X + Y, "estimator": "ksg2"}, "given= .* estimator='ksg2'"),
        ("b", {"given": [f"id-{number}" for number in range(120)]}, "labels in given"),
        ("b", {"discrete": ["z"]}, "discrete='z' is not known"),
        ("b", {"lag": -120}, "lag=-120 leaves too few"),
        ("b", {"lag": [1, 1]}, "lag must list different"),
        ("b", {"lag": [0, 500]}, "lag=500 leaves too few of the 120 rows"),
    ],
)
def test_what_cannot_be_estimated_is_refused_by_name(y, options, message):
    with pytest.raises(ValueError, match=message):
        mi("a", y, data=TABLE, **options)


def test_too_many_neighbours_are_refused_before_the_search():
    with pytest.raises(ValueError, match="Use k=10,000 or less"):
        mi(*correlated(20_000), k=15_000)


def test_pairwise_values_are_those_of_each_pair(penguins):
    matrix = quietly(ck.pairwise_mi, penguins, features=["sex", "body_mass_g", "bill_depth_mm"])
    assert matrix.equals(matrix.rename(feature="other", other="feature").T)
    assert np.isnan(np.diag(matrix)).all()
    assert matrix["rows"].sel(feature="body_mass_g").values[[0, 2]].tolist() == [333, 342]
    for pair in (("sex", "body_mass_g"), ("bill_depth_mm", "body_mass_g")):
        assert matrix.loc[pair] == quietly(mi, *pair, data=penguins)


def test_pairwise_against_a_target_with_error_bars(penguins):
    table = penguins.dropna()[["species", "bill_length_mm", "body_mass_g"]]
    scores = ck.pairwise_mi(table, "species", std_error=True)
    alone = ck.mutual_information("body_mass_g", "species", data=table, std_error=True)
    assert scores["feature"].values.tolist() == ["bill_length_mm", "body_mass_g"]
    assert scores["std_error"].sel(feature="body_mass_g") == alone["std_error"]
    by_value = ck.pairwise_mi(table.drop(columns="species"), list(table["species"]))
    assert (by_value.values == scores.values).all()


def test_pairwise_leaves_out_ids_and_gives_each_kind_of_doubt_once():
    table = TABLE.assign(name=[f"id-{number}" for number in range(120)], twice=2 * TABLE["a"])
    with pytest.warns(ck.DataWarning) as caught:
        matrix = ck.pairwise_mi(table.assign(thrice=3 * TABLE["a"]))
    (saturated,) = (str(each.message) for each in caught)
    assert "'name'" in matrix.attrs["notes"]
    assert saturated.startswith("I(a; twice): The information is at least")
    assert "I(twice; thrice)" in saturated


def test_pairwise_leaves_out_a_numbered_id_unless_it_is_asked_for():
    table = TABLE.assign(customer_id=range(120))
    matrix = ck.pairwise_mi(table)
    assert matrix.shape == (2, 2)
    assert "'customer_id'" in matrix.attrs["notes"]
    assert ck.pairwise_mi(table, features=["a", "customer_id"]).shape == (2, 2)


def test_columns_that_are_never_both_present_give_nan():
    early = np.arange(120) < 60
    table = TABLE.assign(c=np.where(early, X + Y, np.nan), d=np.where(early, np.nan, X - Y))
    matrix = quietly(ck.pairwise_mi, table)
    assert matrix.isnull().sum() == 4 + 2
    assert matrix["rows"].loc["c", "d"] == 0
    assert matrix.attrs["warnings"].count("I(c; d): Only 0 rows have both") == 1


def test_sparse_counts_give_what_dense_ones_do():
    counts = np.random.default_rng(0).poisson(0.3 + (Y[:, None] > 0) * [0, 1, 0], (120, 3))
    scores = ck.pairwise_mi(sparse.csr_matrix(counts), Y > 0, discrete="both")
    assert scores.identical(ck.pairwise_mi(counts, Y > 0, discrete="both"))
    assert scores.idxmax() == 1
    endless = np.where(np.arange(120)[:, None] == 7, [0, np.inf, 0], counts)
    scores = ck.pairwise_mi(sparse.csr_array(endless), Y > 0)
    assert scores["rows"].values.tolist() == [120, 119, 120]
    assert "Dropped 1 row" in scores.notes
    with pytest.raises(ValueError, match="data has 120, target has 119"):
        ck.pairwise_mi(sparse.csr_matrix(counts), Y[1:])


@pytest.mark.parametrize("form", [np.zeros, sparse.csr_array])
def test_too_many_pairs_are_refused(form):
    with pytest.raises(ValueError, match="Pass target="):
        ck.pairwise_mi(form((10, 20_000)))


def test_an_embedding_is_one_variable():
    table = TABLE.assign(both=list(np.c_[X, np.roll(X, 1)]))
    expected = mi(np.c_[X, np.roll(X, 1)], Y)
    assert mi("both", "b", data=table) == ck.pairwise_mi(table, "b").loc["both"] == expected
