"""What each column becomes, and what a role means."""

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import critickit as ck
from critickit.data import formatting
from critickit.data.reading import read as read_table
from critickit.data.usable import label_quantity
from critickit.information.inputs import EstimateOptions
from critickit.widgets.ksg.panel import Question
from tests.data.helpers import matrix, normals, notes, only_doubt, read

N = np.arange(200)
PLAIN = normals().round(3)
AGES = 18 + N * 7 % 45


def column_of(values, name="c"):
    return read_table({name: values}).column(name)


def with_stray(stray):
    ages = AGES.astype(str if isinstance(stray, str) else float).tolist()
    ages[50] = stray
    table, gappy = PLAIN.assign(age=ages), PLAIN.assign(age=np.where(N == 50, np.nan, AGES))
    assert_array_equal(matrix(table), matrix(gappy))
    with pytest.raises(ValueError, match="column 'age'"):
        read(table, missing="raise")
    return table


@pytest.mark.parametrize("stray", ["?", "#DIV/0!", "", "n/a", "inf", np.inf, -1e200])
def test_what_plainly_means_nothing_among_numbers_is_a_gap_with_a_note(stray):
    assert "in 1 row of column 'age' as missing" in notes(with_stray(stray))


@pytest.mark.parametrize("stray", [">3", "4O", "about 40"])
def test_any_other_stray_is_a_gap_that_is_quoted_and_marked(stray):
    doubt = only_doubt(with_stray(stray), "stray")
    assert f"{stray!r} in 1 row of column 'age'" in doubt.text
    assert doubt.positions.tolist() == [50]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, da.from_array])
def test_an_infinity_in_an_array_is_a_gap_and_the_array_is_left_alone(form):
    values = np.where(N[:, None] == [7, -1], -np.inf, PLAIN)
    assert "-inf in 1 row of column 0" in notes(form(values))
    assert_array_equal(matrix(form(values), missing="drop"), np.delete(values, 7, axis=0))
    assert values[7, 0] == -np.inf


def test_an_infinity_at_the_top_of_a_lone_column_is_no_header():
    assert "-inf in 1 row" in notes(pd.DataFrame({"a": [-np.inf, *PLAIN.a]}))


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (["K", "1", "2", "3"] * 50, "text"),
        (["0", "1", "2"] * 64 + ["3+"] * 8, "text"),
        (["02134", "35233", "90210", "10001"] * 50, "text"),
        (["1", "2", "3", "unknown"] * 50, "number"),
        (["1", "2", "3", "#REF!"] * 50, "number"),
        ([*map(str, N[:180] / 7), *["<0.1"] * 20], "number"),
        ([1, 2.5, "?", 3] * 50, "number"),
        (["yes", "no", "1"] * 50, "text"),
    ],
)
def test_digits_in_text_are_classes_only_if_they_are_codes_or_grades(values, kind):
    assert column_of(values).kind == kind


def test_digits_under_the_name_of_a_postcode_are_classes():
    digits = ["35233", "90210"] * 9
    assert [column_of(digits, name).kind for name in ("zip", "zipper")] == ["text", "number"]


def test_each_cause_for_leaving_a_column_out_is_one_note():
    table = PLAIN.assign(
        state=[f"state {n % 51}" for n in N],
        county=[f"county {n % 60}" for n in N],
        remark=[f"it was number {n} of them" for n in N],
        rownames=[f"r{n}" for n in N],
    )
    assert notes(table, text="drop").splitlines()[:3] == [
        "Left out columns 'state', 'county': they hold over 50 classes.",
        "Left out column 'remark': it holds free text.",
        "Left out column 'rownames': it holds the rows' numbers or names.",
    ]


def test_row_numbers_alone_are_refused():
    with pytest.raises(ValueError, match=r"no usable column.*'rownames'.*features="):
        read({"rownames": N})


@pytest.mark.parametrize(
    "form", [pa.table, lambda t: pa.table(t).to_pandas(types_mapper=pd.ArrowDtype)]
)
@pytest.mark.parametrize(
    ("stored", "plain"),
    [
        (pa.array(N * 10**11 + 1, pa.time64("ns")), N * 100.0),
        (pa.array(["x", None] * 100, pa.string_view()), ["x", None] * 100),
        (
            pa.UnionArray.from_sparse(pa.array(N % 2, pa.int8()), [pa.array(N), pa.array(N / 2)]),
            np.where(N % 2, N / 2, N),
        ),
    ],
    ids=["nanoseconds of a day", "string views", "a union"],
)
def test_arrows_rarer_types_are_read(stored, plain, form):
    assert_allclose(matrix(form({"a": PLAIN.a, "c": stored})), matrix({"a": PLAIN.a, "c": plain}))


def test_types_that_numpy_lacks_are_read():
    wide = pl.DataFrame({"a": pl.Series([None, *N[1:]], dtype=pl.Int128), "b": PLAIN.b})
    assert_allclose(matrix(wide, missing="drop"), matrix({"a": N[1:], "b": PLAIN.b[1:]}))
    banded = PLAIN.assign(band=pd.qcut(PLAIN.a, 4))
    for form in (pa.table(banded), pa.table(banded).to_pandas(types_mapper=pd.ArrowDtype)):
        for ordinal in (False, True):
            assert_array_equal(matrix(form, ordinal=ordinal), matrix(banded, ordinal=ordinal))


@pytest.mark.parametrize("form", [pd.DataFrame, pl.from_pandas, pa.table])
def test_a_series_is_its_column_only_by_both_name_and_values(form):
    plans = PLAIN.assign(plan=["x", "y"] * 100)
    table = form(plans)
    assert read_table(table, {"labels": table["plan"]}).names == ["a", "b"]
    for other in (plans.plan.rename("kind"), plans.plan.str.upper(), plans.plan.to_numpy()):
        assert read_table(table, {"plan": other}).names == ["a", "b", "plan"]


def test_a_list_with_an_entry_for_each_row_holds_values():
    table = read_table(PLAIN.to_numpy(), {"target": (N % 2).tolist(), "other": [1]})
    assert table.role_names == {"target": [], "other": [1]}
    assert_array_equal(table.role("target").values, N % 2)


def test_only_many_different_numbers_make_labels_a_quantity():
    def quantity(labels):
        return label_quantity(read_table(PLAIN, {"labels": labels}).role("labels"))

    assert_array_equal(quantity(PLAIN.a * 3).values, PLAIN.a * 3)
    assert [quantity(each) for each in (N % 66, [f"n{n}" for n in N])] == [None, None]


TOKYO = pd.to_datetime(["2024-01-03 09:00:00.25", "2024-01-04 00:00:00.00"]).tz_localize("Japan")


@pytest.mark.parametrize("form", [pd.DataFrame, pl.from_pandas, pa.table])
@pytest.mark.parametrize(
    ("values", "texts"),
    [
        (51.5 + N * 1e-5, ["51.5", "51.50001"]),
        (N / 3, ["0", "0.3333"]),
        (TOKYO, ["2024-01-03 09:00:00.25+09:00", "2024-01-04"]),
        (pd.to_timedelta([-90, 90_000], "s"), ["-1 min 30 s", "1 day 1 h"]),
    ],
)
def test_a_value_is_written_as_exactly_as_its_column_needs(values, texts, form):
    column = read_table(form(pd.DataFrame({"c": values}))).column("c")
    assert [column.emptied().text(value) for value in column.values[:2]] == texts


def test_values_that_are_set_against_each_other_are_told_apart():
    assert column_of(N / 3).texts([1.00001, 1.00002, 1.00002]) == ["1.00001", "1.00002", "1.00002"]
    assert formatting.percents_apart([0.501, 0.503]) == ["50.1%", "50.3%"]


def test_the_reader_changes_nothing_in_the_users_table():
    table = PLAIN.assign(age=["?", *AGES[1:]], c=np.where(N == 3, np.inf, 1.0 * N))
    before = table.copy(deep=True)
    ck.Selection(table)
    pd.testing.assert_frame_equal(table, before)


def test_a_whole_number_too_large_for_a_float_is_a_stray():
    column = column_of(pd.Series([10**400, 2, None, 4], dtype=object))
    assert_array_equal(column.values, [np.nan, 2, np.nan, 4])
    assert column.strays.levels == (10**400,)
    assert column_of(pd.Series([[10**400, 1], [2, 3]])).fault


def test_columns_whose_names_print_alike_are_found_again_by_a_saved_file(tmp_path):
    table = PLAIN.set_axis([1, "1"], axis=1)
    selection = ck.Selection(table)
    selection.add_prototypes(2)
    selection.save(tmp_path / "saved.json")
    assert_allclose(ck.Selection.load(tmp_path / "saved.json", table).witness, selection.witness)


def test_a_question_about_a_coordinate_can_be_changed():
    data = xr.Dataset({name: ("t", PLAIN[name].values) for name in "ab"}, {"t": N * 0.5})
    arguments = {"x": "t", "y": "a", "given": None}
    changed = Question.of(arguments, data, EstimateOptions(), 0, 0).with_arguments(0, 0, y=["b"])
    expected = Question.of(arguments | {"y": "b"}, data, EstimateOptions(), 0, 0)
    assert changed.estimate.dataset().mi == expected.estimate.dataset().mi


def test_a_table_that_is_read_again_is_aligned_only_if_it_had_an_index():
    predictions = {"predictions": pd.Series(N, index=N + 5)}
    assert read_table(read_table(pl.from_pandas(PLAIN)), predictions).role("predictions")
    with pytest.raises(ValueError, match="index of predictions does not match"):
        read_table(read_table(PLAIN), predictions)
