"""An untidy table gets a message that names the cause, and a tidy one gets none."""

import datetime as dt
import io
import re

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import critickit as ck
from critickit.data import index
from critickit.data.columns import Column
from critickit.data.untidy import Pile, piles
from tests.data.helpers import doubts, matrix, normals, only_doubt, read

N = np.arange(200)
PLAIN = normals().round(3)
RANDOM = np.random.default_rng(0)
AGES = RANDOM.integers(18, 90, 200)


@pytest.mark.parametrize("every", [200, 33, 10, 2])
@pytest.mark.parametrize(
    "form", [pd.DataFrame, np.asarray, sparse.csr_array, lambda x: da.from_array(x, chunks=64)]
)
def test_a_code_for_missing_is_named_with_its_rows(form, every):
    values = np.where(N[:, None] % every == [0, -1], -9999, PLAIN)
    doubt = only_doubt(form(values), "code", scale="std")
    assert doubt.text.startswith("Column 0 holds -9999 in")
    assert_array_equal(doubt.positions, N[::every])


def test_one_code_in_many_columns_is_one_warning():
    assert only_doubt(PLAIN.mask(PLAIN > 1, 999), "code").columns == ("a", "b")


@pytest.mark.parametrize(
    ("values", "extra", "expected"),
    [
        (N % 5 + 1, [98] * 3 + [99] * 9, [Pile("code", 99), Pile("code", 98)]),
        (AGES, [-1] * 20, [Pile("code", -1)]),
        (AGES, [-999] * 4 + [999] * 4, [Pile("code", -999), Pile("code", 999)]),
        (RANDOM.lognormal(10, 1, 200), [-99] * 4, [Pile("code", -99)]),
        (PLAIN.a + 1000, [0] * 9, [Pile("code", 0)]),
        (PLAIN.a, [1e20] * 5, [Pile("code", 1e20)]),
        (RANDOM.uniform(1e4, 5e5, 200), [500_001] * 12, [Pile("cap", 500_001)]),
        (RANDOM.exponential(size=200), [0] * 90, []),
        (RANDOM.uniform(0, 100, 200), [100] * 40, []),
        (AGES, [99], []),
        (PLAIN.a, [1e6], []),
        (2 ** (N % 8), [], []),
        (N % 21 - 10, [], []),
    ],
)
def test_codes_and_caps_are_told_from_ordinary_values(values, extra, expected):
    values = np.append(values, extra).astype(float)
    assert piles(Column("x", "number", values)) == expected
    warned = [doubt for doubt in doubts({"x": values}) if doubt.kind == "code"]
    assert len(warned) == sum(pile.kind == "code" for pile in expected)


@pytest.mark.parametrize(
    ("usual", "other", "shown"),
    [
        ("cash", "Cash", "'cash' and 'Cash'"),
        ("cash", "cash ", "'cash' and 'cash '"),
        ("cash", "cash.", "'cash' and 'cash.'"),
        ("cash", "cash\u200b", r"'cash' and 'cash\u200b'"),
        ("by card", "by\xa0card", r"'by card' and 'by\xa0card'"),
        ("caf\xe9", "cafe\u0301", r"'caf\xe9' and 'cafe\u0301'"),
    ],
)
@pytest.mark.parametrize("labels", [None, "paid"])
def test_spellings_are_shown_and_the_rarer_ones_marked(usual, other, shown, labels):
    table = PLAIN.assign(paid=[other, usual, usual, "cheque"] * 50)
    doubt = only_doubt(table, "spellings", labels=labels)
    assert shown in doubt.text
    assert_array_equal(doubt.positions, N[::4])


@pytest.mark.parametrize(
    ("form", "remedy"),
    [
        *[
            (form, "to_numeric")
            for form in ("{} EUR", "USD {}", "{}.5kg", "{} km/h", "{} °C", "¥{}")
        ],
        *[(form, "to_datetime") for form in ("{}-01-03", "3/1/{}", "03.01.{} 9:30", "Jan 3, {}")],
    ],
)
@pytest.mark.parametrize(("classes", "kind"), [(2, "text"), (200, "left out")])
def test_a_quantity_or_date_as_text_gets_its_remedy(form, remedy, classes, kind):
    table = PLAIN.assign(c=[form.format(1900 + n % classes) for n in N])
    assert remedy in only_doubt(table, kind).text


@pytest.mark.parametrize(
    "classes",
    [["1st", "2nd"], ["4th", "5th"], ["18-24", "25-34"], ["12A", "7C"], ["1970s", "1980s"]],
)
def test_classes_with_digits_are_no_quantities(classes):
    assert not doubts(PLAIN.assign(c=classes * 100))


def pandas_csv(text):
    return pd.read_csv(io.StringIO(text))


def polars_csv(text):
    return pl.read_csv(io.StringIO(text))


@pytest.mark.parametrize(("separator", "word"), [(";", "semicolons"), ("\t", "tabs")])
def test_a_wrong_separator_is_named(separator, word):
    text = PLAIN.to_csv(sep=separator, index=False)
    for table, choices in [(pandas_csv(text), {"labels": "a"}), (polars_csv(text), {})]:
        with pytest.raises(ValueError, match=f"{word}.*wrong separator"):
            read(table, **choices)
    commas = pandas_csv(PLAIN.to_csv(sep=separator, decimal=",", index=False))
    assert f"sep={separator!r}, and perhaps decimal=','" in only_doubt(commas, "misread").text
    assert not doubts(PLAIN.rename(columns={"a": f"a{separator}b"}).iloc[:, :1])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Sales,\n" + PLAIN.to_csv(index=False), "position 0 holds 'a'"),
        ("Sales\n" + PLAIN.to_csv(index=False), "position 0 holds 'b'"),
    ],
    ids=["title", "bare title"],
)
def test_a_title_is_named(text, words):
    with pytest.raises(ValueError, match=f"looks numeric.*{words}"):
        read(pandas_csv(text))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (PLAIN.to_csv(index=False).replace("\n", "\nkg,cm\n", 1), "'kg'.*position 0 holds units"),
        (PLAIN.to_csv(index=False) + "Total,3\n", "'Total'.*position 200 is a footer"),
    ],
    ids=["units", "footer"],
)
def test_a_stray_row_is_named_and_changes_nothing(text, words):
    assert re.search(words, doubts(pandas_csv(text))[0].text)
    assert_allclose(matrix(pandas_csv(text)), matrix(PLAIN))


def test_a_title_is_named_where_it_hides_the_columns():
    table = pandas_csv("Sales\n" + PLAIN.assign(kind=["x", "y"] * 100).to_csv(index=False))
    assert "'Sales' a title" in only_doubt(table, "misread").text
    with pytest.raises(ValueError, match=r"no column 'kind'.*'Sales' a title"):
        read(table, labels="kind")


@pytest.mark.parametrize("reader", [pandas_csv, polars_csv])
def test_a_saved_index_is_left_out(reader):
    assert "like an ID" in only_doubt(reader(PLAIN.to_csv()), "left out").text
    assert_allclose(matrix(reader(PLAIN.to_csv())), matrix(PLAIN))


def test_named_row_numbers_go_only_where_no_released_result_changes():
    table = PLAIN.assign(rownames=N + 1)
    assert only_doubt(table, "counter").columns == ("rownames",)
    assert (matrix(table).shape[1], matrix(table, missing="keep").shape[1]) == (3, 2)


@pytest.mark.parametrize("classes", [["x", "y", None, "z"], [7, None, 3, 3], [None] * 4])
def test_nulls_in_an_arrow_dictionary_are_gaps(classes):
    halves = [classes * 25, classes[::-1] * 25]
    kind = pa.int64() if 7 in classes else pa.string()
    coded = pa.chunked_array([pa.array(half, kind) for half in halves]).dictionary_encode()
    expected = PLAIN.assign(c=pd.Categorical(halves[0] + halves[1]))
    assert_array_equal(matrix(pa.table({"a": PLAIN.a, "b": PLAIN.b, "c": coded})), matrix(expected))


@pytest.mark.parametrize(
    "values",
    [
        pa.array(N * 10**15 + 123, pa.timestamp("ns", "Asia/Tokyo")),
        pa.array(N * 10**15 + 123, pa.duration("ns")),
        pa.array([dt.date(9999, 12, 31) - dt.timedelta(int(199 - n)) for n in N]),
        pa.array([dt.timedelta(10_000 * int(n)) for n in N]),
    ],
    ids=lambda values: str(values.type),
)
@pytest.mark.parametrize(
    "form", [pa.table, pl.from_arrow, lambda table: table.to_pandas(types_mapper=pd.ArrowDtype)]
)
def test_extreme_times_are_read(values, form):
    features = read(form(pa.table({"t": values})))
    assert_allclose(features.values, matrix({"t": N}), atol=1e-9)
    (column,) = features.columns()
    assert column.text(column.values[-1])[:4] in ("1976", "2303", "9999", "1990")


def test_a_nanosecond_and_the_year_9999_in_one_column():
    times = pd.Series([pd.Timestamp(1, unit="ns"), dt.datetime(9999, 12, 31)], dtype=object)
    (column,) = read(times).columns()
    assert list(map(column.text, column.values)) == ["1970-01-01", "9999-12-31"]


def test_a_date_in_the_year_9999_is_a_code():
    days = [dt.date(2020, 1, 1) + dt.timedelta(int(n)) if n % 10 else dt.date.max for n in N]
    assert "holds 9999-12-31 in 20 rows" in only_doubt(PLAIN.assign(end=days), "code").text


@pytest.mark.parametrize(
    "lazy", [dd.from_pandas(PLAIN, 2), dd.from_pandas(PLAIN.a, 2), pl.LazyFrame(PLAIN)], ids=type
)
def test_a_lazy_frame_is_told_what_to_pass(lazy):
    with pytest.raises(TypeError, match=r"data.compute\(\)"):
        read(lazy)


def test_an_outlier_is_marked_by_its_position():
    table = PLAIN.assign(a=PLAIN.a.mask(N == 3), b=PLAIN.b.mask(N == 50, 1e6))
    dropped, outlier = doubts(table)
    assert (dropped.positions.tolist(), outlier.positions.tolist()) == ([3], [50])
    assert "'b' has an outlier (1000000)" in outlier.text


@pytest.mark.parametrize("form", [pd.DataFrame, sparse.csr_array, da.from_array])
def test_blank_rows_that_are_kept_are_pointed_out(form):
    values = np.where(N[:, None] % [50, 100] == 0, np.nan, PLAIN)
    assert only_doubt(form(values), "empty rows", missing="keep").positions.tolist() == [0, 100]


def test_filled_gaps_make_no_outliers_of_the_values():
    assert not doubts(normals(2000).mask(lambda table: table < [2.3, -9]), missing="keep")


@pytest.mark.parametrize(
    "values",
    [N + 2**40, N + 2**62, pd.to_datetime(N * N * 10**6 + N, unit="ms")],
    ids=["exact as floats", "beyond floats", "times"],
)
def test_long_ids_and_times_are_saved_by_scipy_alone(values, tmp_path, monkeypatch):
    monkeypatch.setattr(index, "find_spec", lambda _writer: None)
    result = read(PLAIN.set_axis(values)).index.dataset({"x": N})
    result.to_netcdf(tmp_path / "result.nc", engine="scipy")
    loaded = xr.load_dataset(tmp_path / "result.nc", engine="scipy")
    assert_array_equal(loaded["sample"].astype(result["sample"].dtype), values)


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
@pytest.mark.parametrize("step", [987_654_321, 987_654_321_987_654 // 200])
def test_times_are_saved_exactly_or_refused_with_a_remedy(unit, step, tmp_path):
    times = pd.to_datetime(1_700_000_000 * 10**9 + N * N * step + N).floor(unit).as_unit(unit)
    result, path = ck.audit(PLAIN.set_axis(times)), tmp_path / "result.nc"
    if unit in ("us", "ns") and step > 10**9:
        with pytest.raises(ValueError, match="use a backend that supports"):
            result.to_netcdf(path, engine="scipy")
    else:
        result.to_netcdf(path, engine="scipy")
        assert_array_equal(xr.load_dataset(path, engine="scipy")["sample"], times)
    result.to_netcdf(path, engine="h5netcdf")
    assert_array_equal(xr.load_dataset(path, engine="h5netcdf")["sample"], times)
