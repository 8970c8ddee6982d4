"""An untidy table gives what the tidy one does, or else a message that names the cause."""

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
from scipy.spatial.distance import pdist

import critickit as ck
from critickit.data import index
from critickit.data.joining import join
from critickit.data.reading import read as read_table
from tests.data.helpers import doubts, matrix, normals, notes, only_doubt, read

N = np.arange(200)
PLAIN = normals().round(3)
RANDOM = np.random.default_rng(0)
AGES = RANDOM.integers(18, 90, 200)


@pytest.mark.parametrize("every", [200, 33, 2])
@pytest.mark.parametrize(
    "form", [pd.DataFrame, np.asarray, sparse.csr_array, lambda x: da.from_array(x, chunks=64)]
)
def test_a_code_for_missing_is_a_gap(form, every):
    coded, gappy = (np.where(N[:, None] % every == [0, -1], x, PLAIN) for x in (-9999, np.nan))
    assert_array_equal(matrix(form(coded)), matrix(form(gappy)))
    assert f"-9999 in {len(N[::every])} row" in notes(form(coded))


@pytest.mark.parametrize(
    ("values", "extra", "codes"),
    [
        (N % 5 + 1, [98] * 3 + [99] * 9, {98, 99}),
        (N % 5 + 1, [-9], {-9}),
        (AGES, [-999] * 4 + [999] * 4, {-999, 999}),
        (AGES, [99, 9999], {9999}),
        (AGES, [1e9], set()),
        (AGES, [9.969209968386869e36], {9.969209968386869e36}),
        (RANDOM.lognormal(10, 1, 200), [-99] * 4, {-99}),
        (PLAIN.a, [1e20] * 5, {1e20}),
        (PLAIN.a, [np.float32(-999.9)], {np.float32(-999.9)}),
        (PLAIN.a + 1000, [0] * 9, set()),
        (RANDOM.uniform(1e4, 5e5, 200), [500_001] * 12, set()),
        (RANDOM.uniform(2, 9, 200), [99] * 9, set()),
        (RANDOM.uniform(-5000, 5000, 200), [-9999], set()),
        (AGES, [99], set()),
        (PLAIN.a, [1e6], set()),
        (N % 3, [-1] * 9, set()),
        (N % 21 - 9, [], set()),
    ],
)
def test_only_a_conventional_value_that_is_implausible_is_a_code(values, extra, codes):
    values = np.append(values, extra).astype(float)
    assert set(values[read_table({"x": values}).column("x").missing]) == codes


@pytest.mark.parametrize(
    ("name", "gaps"),
    [("price", 0), ("late_fees", 0), ("lateFee", 0), ("FARE", 0), ("coffee", 2), ("feet", 2)],
)
def test_only_a_price_may_end_in_nines(name, gaps):
    values = np.append(N % 9 + 1, [99, 999])
    assert read_table({name: values}).column(name).missing.sum() == gaps


def test_a_code_among_labels_is_a_gap_but_a_class_may_be_numbered_99():
    def gaps(labels):
        return read_table(PLAIN, {"labels": labels}).role("labels").missing.sum()

    assert gaps(np.where(N % 10, PLAIN.a, 9999)) == gaps(np.where(N % 10, N % 3, -9999)) == 20
    assert gaps(np.where(N % 10, N % 3, 99)) == 0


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
def test_the_spellings_of_a_class_are_one_with_a_note(usual, other, shown, labels):
    typed, clean = (PLAIN.assign(paid=[x, usual, usual, "cheque"] * 50) for x in (other, usual))
    assert shown in notes(typed, labels=labels)
    features = read(typed, labels=labels)
    assert_array_equal(features.values, matrix(clean, labels=labels))
    assert (features.labels or features.columns()[-1]).levels == (usual, "cheque")


@pytest.mark.parametrize(
    "classes",
    [
        ["AA", "Aa", "aa"],
        ["AABB", "AaBb", "aabb"],
        ["福島県", "福岡県"],
        ["रीमा", "राम"],
        ["😀", "😎"],
        pd.Categorical(["cash", "Cash", "cash "]),
    ],
)
def test_short_codes_other_words_and_declared_classes_stay_apart(classes):
    column = read_table({"c": pd.Series(classes).repeat(20)}).column("c")
    assert column.levels == tuple(classes)


def test_a_blank_text_is_a_gap():
    blank, gappy = (PLAIN.assign(c=["x", "y", a, b] * 50) for a, b in [("", " "), (None, None)])
    assert_array_equal(matrix(blank), matrix(gappy))


@pytest.mark.parametrize(
    "classes",
    [
        ["1st", "2nd"],
        ["4th", "5th"],
        ["18-24", "25-34"],
        ["12A", "7C"],
        ["1970s", "1980s"],
        ["50-", "55-"],
    ],
)
def test_classes_with_digits_are_no_quantities(classes):
    assert read_table({"c": classes * 100}).column("c").levels == tuple(classes)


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
    assert_allclose(matrix(pandas_csv(text), missing="drop"), matrix(PLAIN))


def test_a_title_is_named_where_it_hides_the_columns():
    table = pandas_csv("Sales\n" + PLAIN.assign(kind=["x", "y"] * 100).to_csv(index=False))
    assert "'Sales' a title" in only_doubt(table, "misread").text
    with pytest.raises(ValueError, match=r"no column 'kind'.*'Sales' a title"):
        read(table, labels="kind")


@pytest.mark.parametrize("reader", [pandas_csv, polars_csv])
def test_a_saved_index_is_left_out(reader):
    assert "it holds IDs" in notes(reader(PLAIN.to_csv()))
    assert_allclose(matrix(reader(PLAIN.to_csv())), matrix(PLAIN))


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
        pa.array([dt.date(9000, 12, 31) - dt.timedelta(int(199 - n)) for n in N]),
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
    assert column.text(column.values[-1])[:4] in ("1976", "2303", "9000", "1990")


def test_a_nanosecond_and_the_year_9000_in_one_column():
    times = pd.Series([pd.Timestamp(1, unit="ns"), dt.datetime(9000, 12, 31)], dtype=object)
    (column,) = read(times).columns()
    assert list(map(column.text, column.values)) == ["1970-01-01", "9000-12-31"]


def test_a_date_in_the_year_9999_is_a_code():
    days = [dt.date(2020, 1, 1) + dt.timedelta(int(n)) if n % 10 else dt.date.max for n in N]
    for cells in (days, list(map(str, days))):
        assert "'9999-12-31' in 20 rows of column 'end' as missing" in notes(
            PLAIN.assign(end=cells)
        )


@pytest.mark.parametrize(
    "lazy", [dd.from_pandas(PLAIN, 2), dd.from_pandas(PLAIN.a, 2), pl.LazyFrame(PLAIN)], ids=type
)
def test_a_lazy_frame_is_told_what_to_pass(lazy):
    with pytest.raises(TypeError, match=r"data.compute\(\)"):
        read(lazy)


def test_a_last_row_of_totals_is_dropped_or_passed_over():
    table = PLAIN.assign(kind=["x", "y"] * 100)
    summed = pd.concat([table, PLAIN.sum().to_frame(200).T.assign(kind="Total")])
    assert "Dropped 1 row of totals" in notes(summed)
    assert_allclose(pdist(matrix(summed)), pdist(matrix(table)))
    assert_allclose(ck.pairwise_mi(summed), ck.pairwise_mi(table))
    joined = join(summed, summed, ("a", "b"), None, {}).table
    assert np.flatnonzero(joined.column("a").missing).tolist() == [200, 401]
    assert ck.audit(summed).finding[200].item().startswith("It holds the sums")


def test_a_spreadsheets_blank_lines_go_but_a_sample_without_measurements_stays():
    table = PLAIN.assign(kind=["x", "y"] * 100)
    assert_array_equal(matrix(table.reindex([0, -1, *N[1:], -2])), matrix(table))
    assert len(matrix(PLAIN.reindex([0, -1, *N[1:]]))) == 201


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
