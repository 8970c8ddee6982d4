"""``Cleaning``: its steps, its log, and that nothing is lost in any library."""

import copy
import datetime as dt
import pickle
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from scipy import sparse

import critickit as ck
from critickit.data.editing import Original
from tests.audit.data import blobs

NASTY = '\'"\\\n\u2028 # {x}"""; import os'


def orders(rows=300):
    random = np.random.default_rng(0)
    metres = random.uniform(10, 30, rows).round(2)
    return pd.DataFrame(
        {
            "town": np.resize(["Leeds", "Bristol"], rows).tolist(),
            "metres": metres,
            "feet": (metres * 3.28 * random.normal(1, 0.01, rows)).round().astype(int),
            "weight": random.normal(50, 5, rows).round(3),
        },
        index=pd.Index([f"order {number}" for number in range(rows)], name="order"),
    )


def spoilt():
    table = orders()
    table.loc["order 4", "town"] = "Leedss"
    table.loc["order 7", "feet"] *= 10
    table.iloc[200] = table.iloc[20]
    return table


@pytest.fixture(scope="module")
def audited():
    return ck.Cleaning(spoilt())


@pytest.fixture
def work(audited):
    return copy.copy(audited)


def number(work, position):
    return int(np.flatnonzero(work.findings.position == position)[0])


def run(code, **variables):
    exec(code, variables)
    return variables


def log(work):
    return list(work.changes.to_dataframe().itertuples(index=False, name=None))


def test_each_bad_cell_and_twin_is_one_finding(work):
    found = work.findings.to_dataframe().set_index("position").sort_index()
    assert list(found.index) == [4, 7, 200]
    assert list(found.feature) == ["town", "feet", ""]
    assert list(found.value) == ["Leedss", str(spoilt().feet.iloc[7]), ""]
    assert (found.suggestion[4], found.sure[4], found.cause[4]) == ("Leeds", True, "spelling")
    assert not found.sure[7]
    assert set(found.state) == {"open"}
    assert sorted(found.story) == [0, 1, 2]


def test_accept_takes_what_is_sure_and_not_rejected(work):
    work.accept()
    assert (1, 4, "town", "Leedss", "Leeds", "spelling") in log(work)
    assert work.table.feet.iloc[7] == spoilt().feet.iloc[7]
    work.undo()
    work.reject([number(work, 4)])
    work.accept()
    assert (work.step, work.table.town.iloc[4]) == (2, "Leedss")


def test_accepting_all_mends_the_table_and_keeps_its_index_and_types(work):
    work.accept(work.findings.finding)
    expected = orders().drop("order 200")
    pd.testing.assert_frame_equal(work.table, expected, rtol=0.03)
    assert set(work.findings.state.values) == {"accepted"}
    assert (1, 200, "", "", "", "twin") in log(work)


def test_rejecting_what_was_accepted_puts_it_back(work):
    work.accept([0, 1, 2])
    work.reject(work.findings.state == "accepted")
    pd.testing.assert_frame_equal(work.table, spoilt())
    assert (2, 4, "town", "Leeds", "Leedss", "reject") in log(work)
    assert "Leeds" not in work.to_code()


def test_an_edit_settles_its_cells_finding_and_outlasts_accept(work):
    work.edit("order 4", feature="town", value="Bristol")
    work.accept([number(work, 4)])
    assert work.table.town.iloc[4] == "Bristol"
    work.edit(position=4, feature="town", value="Leedss")
    assert work.findings.state[number(work, 4)] == "rejected"
    assert [each[3:5] for each in log(work)] == [("Leedss", "Bristol"), ("Bristol", "Leedss")]


def test_positions_count_the_input_whatever_was_dropped(work):
    work.drop(position=[0, 1, 4])
    work.drop(["order 2"])
    work.edit(position=[7, -1], feature="feet", value="41")
    assert work.table.feet[["order 7", "order 299"]].tolist() == [41, 41]
    assert len(work.table) == 296
    assert work.findings.state[number(work, 4)] == "accepted"
    with pytest.raises(ValueError, match="position 4 was dropped"):
        work.edit(position=4, feature="feet", value=1)


def test_steps_are_undone_redone_observed_and_pickled(work):
    heard = []
    work.observe(lambda model: heard.append(model.step))
    work.edit(position=0, feature="feet", value=None)
    work.drop(position=1)
    work.goto(0)
    assert (log(work), work.table.feet.dtype) == ([], np.int64)
    work.redo()
    assert heard == [1, 2, 0, 1]
    assert work.history.action.values.tolist() == ["edit", "drop"]
    assert work.history.undone.values.tolist() == [False, True]
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(work)).table, work.table)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda work: work.accept([3]), "no finding 3. They are numbered from 0 to 2"),
        (lambda work: work.reject([-1]), "no finding -1"),
        (lambda work: work.reject("town"), "by their numbers"),
        (lambda work: work.drop(position=[1, 300]), "position must be"),
        (lambda work: work.drop("order"), "not in the data's index"),
        (lambda work: work.drop(), "either"),
        (lambda work: work.edit(position=1, feature="twon", value="x"), "Did you mean 'town'"),
        (lambda work: work.edit(position=1, feature="feet", value="tall"), "holds whole numbers"),
        (lambda work: work.edit(position=1, feature="town", value=3), "holds text"),
    ],
)
def test_a_bad_call_says_why_and_takes_no_step(work, call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(work)
    assert work.history.sizes["step"] == 0


def test_neither_the_users_table_nor_a_result_shares_anything_with_the_model():
    table = spoilt()
    work = ck.Cleaning(table)
    work.accept([0, 1, 2])
    pd.testing.assert_frame_equal(table, spoilt())
    before, result = work.table, work.table
    table.iloc[0, 1] = result.iloc[1, 1] = work.findings.position.values[0] = -1
    pd.testing.assert_frame_equal(work.table, before)
    assert work.findings.position.min() == 4


def test_a_column_that_features_leaves_out_stays_in_the_table_and_nowhere_else():
    table = spoilt().assign(secret="private")
    work = ck.Cleaning(table, features=["town", "metres", "feet"])
    work.accept(work.findings.finding)
    assert list(work.table) == list(table)
    assert "secret" not in work.to_code()
    with pytest.raises(ValueError, match="'secret' is not known"):
        work.edit(position=0, feature="secret", value="x")


def test_the_code_runs_without_the_package_and_keeps_text_as_text(tmp_path):
    table = spoilt().rename(columns={"town": NASTY})
    table.iloc[9, 0] = NASTY
    work = ck.Cleaning(table)
    work.accept()
    work.edit(position=9, feature=NASTY, value=NASTY * 2)
    pd.to_pickle((table, work.table), tmp_path / "tables")
    code = (
        "import sys, pandas\nsys.modules['critickit'] = None\n"
        f"data, expected = pandas.read_pickle('tables')\n{work.to_code()}"
        "pandas.testing.assert_frame_equal(cleaned, expected)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert work.table.iloc[9, 0] == NASTY * 2


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, xr.DataArray])
def test_labels_beside_an_array_are_corrected_and_kept_in_step(form):
    rows, labels = blobs(columns=64)
    true, labels[4] = labels.copy(), 2
    work = ck.Cleaning(form(rows), labels=labels)
    work.accept([number(work, 4)])
    work.drop(position=0)
    made = run(work.to_code(), data=form(rows), labels=labels)
    for table, mended in [(work.table, work.labels), (made["cleaned"], made["cleaned_labels"])]:
        assert type(table) is type(form(rows))
        np.testing.assert_array_equal(
            table.toarray() if sparse.issparse(table) else table, rows[1:]
        )
        np.testing.assert_array_equal(mended, true[1:])


@pytest.mark.parametrize(
    ("make", "frame"),
    [
        (pl.from_pandas, pl.DataFrame.to_pandas),
        (pa.Table.from_pandas, pa.Table.to_pandas),
        (pd.DataFrame.to_xarray, lambda data: data.to_dataframe().reset_index(drop=True)),
    ],
)
def test_the_copy_and_the_code_are_in_the_users_own_library(make, frame):
    data = make(spoilt().reset_index(drop=True))
    work = ck.Cleaning(data)
    work.accept(work.findings.finding)
    work.edit(position=0, feature="weight", value=None)
    expected = orders().drop("order 200").reset_index(drop=True)
    expected.loc[0, "weight"] = np.nan
    for table in (work.table, run(work.to_code(), data=data)["cleaned"]):
        assert type(table) is type(data)
        pd.testing.assert_frame_equal(frame(table), expected, rtol=0.03)


def test_labels_in_another_order_go_by_the_index():
    table = spoilt()
    labels = table.pop("town")[::-1]
    work = ck.Cleaning(table, labels=labels)
    work.edit("order 4", feature="labels", value="Leeds")
    made = run(work.to_code(), data=table, labels=labels)["cleaned_labels"]
    assert list(work.labels) == list(made) == list(orders().town)


# Each type of column, in each library.

LONDON = pd.Timestamp("2024-06-01 12:00", tz="Europe/London")
DAYS = pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-03"])
SIZES = pd.CategoricalDtype(["S", "M", "L"], ordered=True)
#: A column, a value as it is typed, what it becomes, and a value that does not fit.
COLUMNS = {
    "int64": (pd.Series([1, 2, 2**62 + 1]), "41", 41, 41.5),
    "int8": (pd.Series([1, 2, 3], dtype="int8"), 41.0, 41, 300),
    "uint8": (pd.Series([1, 2, 3], dtype="UInt8"), np.int64(41), 41, -1),
    "float64": (pd.Series([1.0, 2.0, 3.0]), " 4e2", 400.0, "inf"),
    "float32": (pd.Series([1, 2, 3], dtype="float32"), 0.1, 0.1, 1e300),
    "bool": (pd.Series([True, True, False]), "false", False, 2),
    "text": (pd.Series(["a", "b", "c"]), NASTY, NASTY, 1.5),
    "numerals": (pd.Series(["01", "02", "?"], dtype=object), 41, "41", [1]),
    "category": (pd.Series(["a", "b", "a"], dtype="category"), "b", "b", True),
    "ordered": (pd.Series(["S", "M", "S"], dtype=SIZES), "L", "L", "XL"),
    "datetime": (pd.Series(DAYS), "2020-02-29", pd.Timestamp("2020-02-29"), "01/02/2020"),
    "seconds": (pd.Series(DAYS.as_unit("ms")), DAYS[2], DAYS[2], "2020-01-01 00:00:00.000001"),
    "zoned": (pd.Series(DAYS.tz_localize(LONDON.tz)), "2024-06-01 12:00", LONDON, 2024),
    "date": (pd.Series(DAYS.date), "2020-02-29", dt.date(2020, 2, 29), "2020-02-30"),
    "time": (pd.Series([dt.time(hour) for hour in (1, 2, 3)]), "09:30", dt.time(9, 30), "25:00"),
    "duration": (pd.Series(DAYS - DAYS[0]), "90 min", pd.Timedelta("90 min"), 90),
    "decimal": (pd.Series(list(map(Decimal, ["1.50", "2.25", "3.00"]))), 4.1, Decimal("4.1"), "x"),
}
LIBRARIES = {
    "pandas": lambda frame: frame.set_axis([5, 5, 3]),
    "pandas on Arrow": lambda frame: pa.table(frame).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.from_pandas,
    "Arrow": pa.table,
}


def types(table):
    return list(table.dtypes) if isinstance(table, pd.DataFrame) else table.schema


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("kind", COLUMNS)
def test_a_column_keeps_its_type_and_refuses_what_does_not_fit(kind, library):
    column, typed, value, misfit = COLUMNS[kind]
    data = LIBRARIES[library](column.to_frame("x"))
    if (kind, library) == ("ordered", "polars"):
        data = data.cast({"x": pl.Enum(SIZES.categories.tolist())})
    original = Original.of(data)
    first, second, last = original.cells("x", range(3))
    assert original.fit("x", typed) == value
    original.check({"x": [original.fit("x", typed), None]})
    with pytest.raises(ValueError, match="does not fit column 'x'"):
        original.check({"x": [original.fit("x", misfit)]})

    rewrites = {"x": {0: (first, original.fit("x", typed))}}
    assert types(original.mended(rewrites, [])) == types(data)
    rewrites["x"][1] = second, None
    imports = set()
    fixes = original.fixes_code(rewrites, imports)
    ((name, source),) = original.definitions.items()
    code = "\n".join([*imports, source, f"cleaned = {name}(data, {fixes}, [])"])
    for table in (original.mended(rewrites, []), run(code, data=data)["cleaned"]):
        assert Original.of(table).cells("x", range(3)) == [value, None, last]
    assert Original.of(data).cells("x", range(3)) == [first, second, last]


def test_a_sparse_column_is_mended_too():
    work = ck.Cleaning(spoilt().astype({"feet": "Sparse[int]"}))
    work.accept([number(work, 7)])
    assert work.table.feet.dtype == "Sparse[int]"
    assert work.table.feet.iloc[7] == pytest.approx(orders().feet.iloc[7], rel=0.03)


def test_an_unordered_category_takes_a_new_class():
    original = Original.of(pd.DataFrame({("a", 1): pd.Categorical(["x", "y"])}))
    table = original.mended({("a", 1): {0: ("x", "z")}}, [])
    assert table["a", 1].cat.categories.tolist() == ["x", "y", "z"]
    assert table["a", 1].tolist() == ["z", "y"]
