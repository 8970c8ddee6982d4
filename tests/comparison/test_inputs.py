"""Every kind of input gives the result of the plain one, or an error that names the cause."""

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from scipy import sparse

from critickit import compare
from tests.comparison.helpers import changed, quietly, text, two_tables
from tests.selection.helpers import normals

X, Y = normals(60, 4).clip(0), (normals(50, 4, seed=1) + np.array([0, 0, 1, 0])).clip(0)


def assert_same(found, expected):
    for name in ("p_value", "mmd2", "change", "effect", "feature_p_value"):
        np.testing.assert_allclose(found[name], expected[name], atol=1e-9)


def lazy(x):
    return da.from_array(x, chunks=(25, 2))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (sparse.csr_matrix, sparse.coo_array),
        (np.asarray, sparse.csr_array),
        (lazy, lazy),
        (np.asarray, lazy),
        (np.ndarray.tolist, xr.DataArray),
        (lambda x: x.reshape(-1, 2, 2), np.asarray),
    ],
)
def test_arrays_of_every_kind(first, second):
    assert_same(compare(first(X), second(Y)), compare(X, Y))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, lazy])
def test_gaps_in_an_array_are_kept(form):
    y = Y.copy()
    y[::2, 0] = np.nan
    result = compare(form(X), form(y))
    assert (result.sizes["sample"], text(result, 0)) == (110, "more often missing (50%, was 0%)")


@pytest.mark.parametrize(
    "form",
    [
        pl.from_pandas,
        pa.Table.from_pandas,
        pd.DataFrame.convert_dtypes,
        lambda frame: frame.astype({"paid": "category"}),
        lambda frame: frame[frame.columns[::-1]],
        lambda frame: frame.to_dict("records"),
    ],
)
def test_tables_of_every_kind_are_matched_by_name(form):
    before, after = two_tables(60)
    assert_same(compare(before, form(after)), compare(before, after))


def test_labelled_arrays_are_matched_by_name():
    named = [xr.DataArray(x, {"c": list("abcd")}, ["row", "c"]) for x in (X, Y)]
    result = compare(named[0], named[1].isel(c=[3, 2, 1, 0]).T)
    assert_same(result, compare(X, Y))
    assert changed(result) == ["c"]


def test_an_array_takes_a_tables_names_by_order():
    result = compare(pd.DataFrame(X, columns=list("abcd")), Y)
    assert changed(result) == ["c"]
    assert "Matched the columns by their order, as after has no names." in result.notes


def test_two_series_are_one_column_whatever_their_names():
    assert changed(compare(pd.Series(X[:, 2], name="a"), pd.Series(Y[:, 2], name="b"))) == ["a"]


def test_an_embedding_is_one_feature():
    before, after = two_tables(50)
    result = compare(before.assign(vector=list(X[:50])), after.assign(vector=list(Y + 1)))
    assert changed(result) == ["vector"]
    assert result.sizes["feature"] == 5


def test_ids_are_left_out_though_each_set_counts_from_zero():
    before, after = two_tables()
    result = compare(before.assign(order_id=range(200)), after[:80].assign(order_id=range(80)))
    assert "Left out column 'order_id'" in result.notes
    assert_same(result, compare(before, after[:80]))


def test_rows_carry_their_index_position_and_source():
    before, after = (frame.set_axis(list("abc")) for frame in two_tables(3))
    result = quietly(before, after[1:])
    assert result["sample"].values.tolist() == list("abcbc")
    assert result.position.values.tolist() == [0, 1, 2, 3, 4]
    assert result.source.values.tolist() == ["before"] * 3 + ["after"] * 2
    assert result.source_position.values.tolist() == [0, 1, 2, 0, 1]


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(list("abcde")),
        pd.date_range("2024", periods=5),
        pd.MultiIndex.from_arrays([range(5), range(5)]),
    ],
)
def test_indexes_of_unlike_types_fall_back_to_positions(index):
    before, after = two_tables(5)
    assert quietly(before, after.set_axis(index))["sample"].values.tolist() == list(range(10))


def test_an_index_level_may_be_called_source():
    index = pd.MultiIndex.from_product([["x", "y"], range(10)], names=["source", "n"])
    result = compare(*(frame.set_axis(index) for frame in two_tables(20)))
    assert (result.source[0], result.sample_source[0]) == ("before", "x")


def test_a_result_survives_netcdf(tmp_path):
    result = compare(*two_tables(30))
    result.to_netcdf(tmp_path / "result.nc")
    xr.testing.assert_identical(xr.load_dataset(tmp_path / "result.nc"), result)


def test_the_inputs_are_untouched_and_the_seed_fixes_the_result():
    before, after = two_tables(30)
    xr.testing.assert_identical(compare(before, after), compare(before, after))
    pd.testing.assert_frame_equal(before, two_tables(30)[0])
    assert compare(before, after, seed=1).p_value != compare(before, after).p_value


def test_equal_rows_do_not_differ():
    result = compare(np.ones((30, 2)), np.ones((11, 2)))
    assert result.p_value == 1
    np.testing.assert_allclose(result.change, 0, atol=1e-6)


A = pd.DataFrame({"a": [1.0, 2, 3]})


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        (A, A.rename(columns={"a": "b"}), "no column in common: before has 'a', and after"),
        (A, A[:0], "after has no rows"),
        (X[:0], X, "before has no rows"),
        (X, X[:1], "after has 1 row, and a comparison needs two"),
        (X, X[:, :3], r"shaped \(4,\), and those of after \(3,\)"),
        (A, X, "before has 1 column and after has 4"),
    ],
)
def test_sets_that_cannot_be_compared(before, after, message):
    with pytest.raises(ValueError, match=message):
        compare(before, after)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": ["tips"]}, "Did you mean 'tip'"),
        ({"permutations": 5}, "from 19 to 9,999"),
        ({"groups": "pain"}, "groups, in before: there is no column 'pain'. Did you mean 'paid'"),
        ({"groups": [1, 2]}, "one value for each of the 20 rows"),
        ({"names": ("a", "a")}, "two different texts"),
        ({"scale": "rank"}, "scale='rank' is not known"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        compare(*two_tables(10), **options)


def test_features_spares_the_other_columns_from_every_check():
    before, after = two_tables(30)
    result = compare(before, after.assign(tip="none"), features="size")
    assert result.feature.values.tolist() == ["size"]


def test_text_ids_that_both_sets_share_are_left_out():
    before, after = (each[:40] for each in two_tables())
    ids = [f"c{number}" for number in range(40)]
    result = compare(before.assign(customer_id=ids), after.assign(customer_id=ids))
    assert "Left out column 'customer_id'" in result.notes
    assert_same(result, compare(before, after))


def test_a_misspelt_option_gets_advice():
    with pytest.raises(TypeError, match="Did you mean 'permutations'"):
        compare(*two_tables(), permutation=99)


def test_a_named_column_of_1001_classes_is_tested_but_stays_out_of_the_witness(small_kernel):
    before, after = (each.assign(shop=np.arange(2002) // 2) for each in two_tables(2002))
    after["shop"] = after.shop.where(after.index % 2 == 0, 0)
    named = (each.astype({"shop": "category"}) for each in (before, after))
    result = compare(*named, features=["size", "shop"], groups=False, permutations=39)
    assert changed(result) == ["shop"]
    np.testing.assert_allclose(result.witness, compare(before[["size"]], after[["size"]]).witness)


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_a_value_beyond_1e150_is_a_gap_and_is_told(form):
    huge, gap = Y.copy(), Y.copy()
    huge[3, 0], gap[3, 0] = 1e151, np.nan
    result = compare(form(X), form(huge))
    np.testing.assert_allclose(result.witness, compare(form(X), form(gap)).witness)
    assert "1e+151" in result.notes
