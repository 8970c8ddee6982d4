"""Gaps, weights, ranks and embeddings, against matrices that are worked out by hand."""

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist

import critickit as ck
from critickit.data.fingerprints import fingerprint
from critickit.data.group_stats import differences
from critickit.data.new_rows import encode_like
from critickit.report import Report
from tests.data.helpers import doubts, matrix, normals, only_doubt, read

N = np.arange(60)
PLAIN = normals(60)
GAPS = PLAIN.assign(a=PLAIN.a.mask(N % 4 == 0), kind=["x", None, "y"] * 20)
COUNTS = N * 7 % 4
VECTORS = normals(60, "stuvwxyz", seed=1).to_numpy() * np.arange(1, 9) + 5
FORMS = [np.asarray, sparse.csr_array, lambda values: da.from_array(values, chunks=(25, 1))]


def standard(values):
    return (values - values.mean()) / values.std(ddof=0)


def test_a_gap_is_the_mean_and_an_unscaled_marker_or_one_more_class():
    classes = pd.get_dummies(GAPS.kind.fillna("gap"))
    expected = np.column_stack(
        [standard(GAPS.a).fillna(0), GAPS.a.isna(), standard(GAPS.b), classes]
    )
    assert_allclose(pdist(matrix(GAPS, "std")), pdist(expected.astype(float)))
    assert not doubts(GAPS)


def test_a_table_without_gaps_is_unchanged():
    kept, dropped = read(PLAIN), read(PLAIN, missing="drop")
    assert_array_equal(kept.values, dropped.values)
    assert kept.report.notes == dropped.report.notes


def test_the_gaps_of_a_constant_column_differ_only_in_their_marker():
    values = matrix(PLAIN.assign(c=np.where(N % 7 == 0, np.nan, 0.1)))
    assert np.ptp(values[:, 2]) == 0


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("weights", [None, COUNTS])
def test_arrays_of_every_kind_keep_gaps_as_tables_do(form, weights):
    table = GAPS[["a", "b"]].clip(lower=0)
    features = read(form(table.to_numpy()), "std", weights=weights)
    found = matrix(form(table.to_numpy()), "std", weights=weights)
    assert_allclose(pdist(found), pdist(matrix(table, "std", weights=weights)), atol=1e-12)
    assert_allclose(features.unscaled(N), table, atol=1e-12)


def test_columns_come_back_as_they_were_given():
    table = GAPS.assign(day=pd.to_datetime(N, unit="D").where(N > 0), sold=N > 9, v=list(VECTORS))
    a, _, kind, day, sold, vectors = read(table).columns()
    assert_allclose(a.values, GAPS.a)
    assert_allclose(vectors.values, VECTORS)
    assert [kind.text(value) for value in kind.values[:3]] == ["x", "missing", "y"]
    assert [day.text(value) for value in day.values[:2]] == ["missing", "1970-01-02"]
    assert_array_equal(sold.values, N > 9)


def test_a_difference_says_missing_and_never_the_filled_value():
    features = read(GAPS)
    found = {each.feature: each for each in differences(features, 0, 1)}
    assert (found["a"].text, found["kind"].prototype_text) == ("missing", "missing")
    assert np.isnan(found["a"].value)
    sizes = [each.difference for each in found.values()]
    assert np.linalg.norm(sizes) == pytest.approx(pdist(features.values[:2])[0])


def test_every_kind_of_nan_has_one_fingerprint():
    one, other = (np.where(N[:, None] == 3, nan, PLAIN) for nan in (np.nan, -np.nan))
    assert fingerprint(one) == fingerprint(other)


def test_new_rows_are_filled_with_the_datas_means():
    known = read(GAPS)
    assert_allclose(encode_like(known, GAPS[:2], "keep", Report()).values, known.values[:2])
    new = encode_like(known, GAPS[:2].assign(b=None), "keep", Report())
    assert "lack values in 'b', where the data lacked none" in new.report.notes[-1]
    assert_allclose(new.values[:, 1], known.values[:, 1].mean())


@pytest.mark.parametrize("form", [pd.DataFrame, *FORMS])
def test_a_new_kind_of_gap_is_as_far_as_a_marker_would_put_it(form):
    selection = ck.Selection(form(PLAIN.to_numpy()), scale=None)
    selection.add_prototypes(3)
    gappy, filled = (form(np.array([[a, 0.5], [1, 1]])) for a in (np.nan, PLAIN.a.mean()))
    for method in (selection.assign, selection.neighbours):
        extra = method(gappy).distance ** 2 - method(filled).distance ** 2
        assert_allclose(extra[0], 1)
        assert_allclose(extra[1], 0)
    assert selection.neighbours(gappy).coverage[0] < 0.1 < selection.neighbours(filled).coverage[0]


def test_dropping_names_the_costliest_column_the_rows_and_the_way_out():
    doubt = only_doubt(GAPS, "dropped", missing="drop")
    assert "in 'kind', 'a' ('kind' alone lacks 20): pass missing='keep'" in doubt.text
    assert_array_equal(doubt.positions, np.flatnonzero(GAPS.isna().any(axis=1)))


def test_a_row_without_a_needed_label_goes_even_where_gaps_are_kept():
    doubt = only_doubt(GAPS, "dropped", labels="kind", class_local=True)
    assert doubt.text == "Dropped 20 of 60 rows with missing values in 'kind'."


@pytest.mark.parametrize("scale", ["auto", "std"])
@pytest.mark.parametrize("missing", ["keep", "drop"])
def test_whole_weights_scale_as_repeated_rows_do(missing, scale):
    table = GAPS.assign(v=list(VECTORS), kind=["y", "y", None, "x"] * 15)
    weighted = read(table.assign(n=COUNTS), scale, weights="n", missing=missing)
    repeated = matrix(table.loc[N.repeat(COUNTS)], scale, missing=missing)
    assert "n" not in weighted.layout.names
    found = weighted.values.repeat(weighted.weights.astype(int), axis=0)
    assert_allclose(pdist(found), pdist(repeated), atol=1e-9)


def test_a_column_passed_as_the_weights_is_no_feature():
    table = PLAIN.assign(n=COUNTS)
    assert read(table, weights=table.n).layout.names == ["a", "b"]


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"weights": COUNTS - 1}, "weights are negative in 15 rows, first at position 0"),
        ({"weights": "a"}, "weights are missing in 15 rows"),
        ({"weights": N * 0}, "weights are all zero"),
        (
            {"weights": N % 4 == 0, "missing": "drop"},
            "weights are zero in every row that has no missing",
        ),
        ({"weights": N[1:]}, r"weights must hold one value for each of the 60 rows.*\(59,\)"),
        ({"weights": np.where(N == 5, np.inf, 1)}, "weights are infinite.*position 5"),
        ({"weights": ["one"] * 60}, "weights must be numbers"),
        ({"weights": "N"}, "weights: there is no column 'N'.*mean 'n'"),
        ({"weights": "n", "features": ["n"]}, "cannot also be one of the features"),
    ],
)
def test_bad_weights_are_refused_by_their_cause(choices, words):
    with pytest.raises(ValueError, match=words):
        read(GAPS.assign(n=COUNTS), **choices)


ORDER = ["S", "M", "L", "XL"]
SIZES = pd.Categorical(["XL", "S", None, "M"] * 15, ORDER, ordered=True)


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"size": SIZES}),
        pa.table({"size": SIZES}),
        pa.table({"size": SIZES}).to_pandas(types_mapper=pd.ArrowDtype),
        pl.DataFrame({"size": ["XL", "S", None, "M"] * 15}, {"size": pl.Enum(ORDER)}),
    ],
    ids=["pandas", "arrow", "arrow in pandas", "polars"],
)
def test_an_ordered_category_counts_as_its_rank(table):
    ranked = read(table)
    assert_allclose(ranked.values, matrix({"size": [3, 0, None, 1] * 15}))
    assert [(each.text, each.prototype_text) for each in differences(ranked, 0, 1)] == [("XL", "S")]
    assert_allclose(
        encode_like(ranked, {"size": ["S"]}, "keep", Report()).values, ranked.values[1:2]
    )
    with pytest.raises(ValueError, match=r"'XS'.*no rank"):
        encode_like(ranked, {"size": ["XS"]}, "keep", Report())
    assert set(matrix(table, ordinal=False).flat) == {0, 1}


def lists(kind):
    return pa.table({"a": PLAIN.a, "b": PLAIN.b, "v": pa.array([None, *VECTORS[1:]], kind)})


@pytest.mark.parametrize(
    "table",
    [
        PLAIN.assign(v=[None, *VECTORS[1:]]),
        PLAIN.assign(v=[[], *VECTORS[1:].tolist()]),
        PLAIN.assign(v=[[1, None, *range(6)], *VECTORS[1:].tolist()]),
        lists(pa.list_(pa.float64())),
        lists(pa.list_(pa.float64(), 8)),
        lists(pa.list_(pa.float64())).to_pandas(types_mapper=pd.ArrowDtype),
        pl.from_arrow(lists(pa.list_(pa.float64()))),
        pl.from_arrow(lists(pa.list_(pa.float64(), 8))),
    ],
)
def test_an_embedding_is_scaled_as_a_whole_to_half_of_the_variance(table):
    centred = VECTORS[1:] - VECTORS[1:].mean(axis=0)
    block = centred * np.sqrt(2 / centred.var(axis=0).sum())
    expected = np.column_stack([standard(PLAIN[1:]), block])
    assert_allclose(matrix(table, "std", missing="drop"), expected)
    kept = read(table)
    assert kept.values[:, 2:10].var(axis=0).sum() == pytest.approx(
        kept.values.var(axis=0).sum() / 2
    )
    assert {each.feature: each.text for each in differences(kept, 0, 1)}["v"] == "missing"


def test_new_rows_bring_vectors_of_the_same_length():
    table = PLAIN.assign(v=list(VECTORS))
    known = read(table)
    for new in (table[:1], table.iloc[0], table.iloc[0].to_dict()):
        assert_allclose(encode_like(known, new, "drop", Report()).values, known.values[:1])
    with pytest.raises(ValueError, match="lists of 7 numbers, and the data's had 8"):
        encode_like(known, PLAIN.assign(v=list(VECTORS[:, 1:])), "drop", Report())


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([[1, 2], [1, 2, 3]], "different lengths: 2 at position 0, and 3 at position 1"),
        ([["1", "2"], ["3", "4"]], "only lists of numbers"),
        ([[1, 2], 3], "only lists of numbers"),
        ([{"u": 1}, {"u": 2}], "containers"),
    ],
)
def test_lists_that_are_no_embedding_are_left_out_or_refused_if_asked_for(cells, words):
    table = PLAIN.assign(v=cells * 30)
    assert words in only_doubt(table, "left out").text
    with pytest.raises(ValueError, match=f"Column 'v' .*{words}"):
        read(table, features=["a", "v"])


def test_a_vector_with_an_infinity_is_a_gap():
    table = PLAIN.assign(v=[[1, 2], [1, -np.inf], [3, 1]] * 20)
    assert only_doubt(table, "dropped", missing="drop").positions.tolist() == N[1::3].tolist()
