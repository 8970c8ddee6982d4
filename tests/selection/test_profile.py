"""What a prototype stands for, against the same figures from pandas."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

import critickit as ck
from critickit.data import group_stats
from critickit.data.columns import Column
from critickit.data.contrast import contrast
from critickit.data.facts import Values
from critickit.data.marks import group_marks, groups_of
from critickit.data.series import read_column
from critickit.data.statements import Kind
from critickit.selection.profile import histograms
from critickit.steps import snapshot
from tests.selection.helpers import normals, positions, rbf, summary

N = np.arange(120)


def marks(features, slots, count):
    return group_marks(features, groups_of(features, slots, count))


def groups(sel):
    now = snapshot(sel)
    return now.features, now.nearest.slot


@pytest.mark.parametrize("weighted", [False, True])
def test_the_figures_are_those_of_the_nearest_rows(penguins, weighted, tmp_path):
    counts = np.arange(len(penguins)) % 4 if weighted else np.ones(len(penguins), int)
    sel = summary(penguins, missing="keep", weights=counts if weighted else None)
    rows = penguins.assign(group=sel.assign().prototype.values).loc[penguins.index.repeat(counts)]
    numbers = ["bill_length_mm", "flipper_length_mm", "body_mass_g"]
    for prototype in positions(sel.prototypes):
        profile, group = sel.profile(prototype), rows[rows.group == prototype]
        found = profile.to_dataframe()
        expected = group[numbers].quantile([0.25, 0.5, 0.75]).T
        assert_allclose(found.loc[numbers, ["low", "typical", "high"]], expected)
        assert_allclose(found.overall[numbers], rows[numbers].median())
        shift = (group[numbers].mean() - rows[numbers].mean()) / rows[numbers].std(ddof=0)
        assert_allclose(found.difference[numbers], shift)
        assert found.difference.abs().is_monotonic_decreasing
        assert found.loc["species", ["typical", "low", "high", "overall"]].isna().all()
        assert profile.attrs["share"] == pytest.approx(len(group) / len(rows))
    profile.to_netcdf(tmp_path / "profile.nc")
    xr.testing.assert_equal(xr.load_dataset(tmp_path / "profile.nc"), profile)


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(1, 4)), min_size=1))
def test_weighted_quantiles_are_those_of_repeated_rows(pairs):
    values, counts = np.transpose(pairs)
    repeated = values.repeat(counts)
    whole, parts = (Values(Column("x", "number", values * 1.0), N, w) for w in (counts, counts / 8))
    for level in (0, 0.25, 0.5, 0.75, 1):
        assert whole.quantile(level).value == pytest.approx(np.quantile(repeated, level))
    assert parts.quantile(0.5).value == np.median(repeated)


DAYS = pd.date_range("2024-01-01", periods=8, freq="200h")
SIZES = pd.Categorical(list("LLLMSSSS"), list("SML"), ordered=True)


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ([4, 4, 5, 3, -3, -3, -3, -9], "higher: median 4, against 0"),
        ([0, 0, 0, 9, 0, 0, 0, -8], "higher: mean 2.25, against 0.125"),
        (
            [-9, 9, -8, 8, 0, 0, 1, -1],
            "more spread out: middle half −8.25 to 8.25, against −2.75 to 2.75",
        ),
        ([1, 2, 3, 4, 1, 2, 3, 4], "about the same: median 2.5, against 2.5"),
        ([1000.1, 1000.2, 1000.2, 1000.3, *[1000.4] * 4], "lower: median 1000.2, against 1000.3"),
        (list("xxxyyyzz"), "mostly x (75%, against 38%)"),
        ([True] * 5 + [False] * 3, "always True (100%, against 62%)"),
        ([0, 0, 0, 1, 1, 1, 1, 1], "mostly 0 (75%, against 38%)"),
        ([None, None, None, 5, 4, 5, 6, 5], "mostly missing (75%, against 38%)"),
        ([None] * 4 + [1, 2, 3, 4], "always missing (100%, against 50%)"),
        ([1, 2, 3, 4] + [None] * 4, "never missing (0%, against 50%)"),
        (DAYS, "earlier: median 2024-01-13, against 2024-01-30"),
        (
            pd.to_timedelta([5, 5, 7, 7, 1, 1, 1, 1], "h"),
            "longer: median 6 h, against 3 h",
        ),
        (SIZES, "higher: median L, against S"),
        ([[1, 0]] * 4 + [[0, 1]] * 4, "other vectors: their mean lies 1.00 deviations away"),
    ],
)
def test_the_first_half_of_a_column_in_words(values, text):
    column = read_column(pd.Series(values), "x").ranked()
    whole = Values(column, N[:8])
    assert contrast(whole.take(N[:4]), whole).text == text


def test_rows_of_no_weight_take_no_part():
    values = Values(
        Column("x", "number", np.array([1, 2, 3, 99, np.nan])), N[:5], 1.0 * (N[:5] < 3)
    )
    facts = values.quantile(0.5), values.mean(), values.share_missing()
    assert [fact.value for fact in facts] == pytest.approx([2, 2, 0])


@pytest.mark.parametrize("form", [sparse.csr_array, lambda x: da.from_array(x, chunks=50)])
@pytest.mark.parametrize("weights", [None, N % 3])
def test_sparse_and_dask_arrays_give_the_same_profile(form, weights):
    values = normals(120, 4).clip(0)
    values[::7, 1] = np.nan
    options = {"missing": "keep", "scale": "std", "weights": weights}
    plain, other = summary(values, **options), summary(form(values), **options)
    for prototype in positions(plain.prototypes):
        pd.testing.assert_frame_equal(
            other.profile(prototype).to_dataframe(), plain.profile(prototype).to_dataframe()
        )
    for ours, theirs in zip(marks(*groups(other), 5), marks(*groups(plain), 5), strict=True):
        assert [mark.text for mark in ours] == [mark.text for mark in theirs] != []


def test_a_sample_chooses_the_columns_but_the_figures_are_of_all_rows(monkeypatch):
    monkeypatch.setattr(group_stats, "MOST_HELD_VALUES", 1)
    values = normals(3000)
    sel = summary(da.from_array(values, chunks=500), 3, 0)
    every = marks(*groups(sel), 3)
    assert any(every)
    for prototype, found in zip(positions(sel.prototypes), every, strict=True):
        medians = np.median(values[sel.assign().prototype.values == prototype], axis=0)
        assert_allclose(sel.profile(prototype).typical.sortby("feature"), medians)
        assert_allclose([mark.own[0].value for mark in found], [medians[m.feature] for m in found])


def test_only_a_prototype_has_a_profile():
    sel = ck.Selection([0.0, 0.0, 0.0, 5.0])
    with pytest.raises(ValueError, match="add_prototypes first"):
        sel.profile(0)
    sel.pick(0)
    with pytest.raises(ValueError, match=r"position 3 is not a prototype.*position=0"):
        sel.profile(3)
    sel.pick(1)  # a twin, which no row is nearest to
    assert (sel.profile(1).typical.item(), sel.profile(1).attrs["share"]) == (0, 0)
    assert marks(*groups(sel), 2)[1] == histograms(snapshot(sel).features, N[:0]) == []
    given = summary(rbf(normals(), normals()), kernel="precomputed")
    with pytest.raises(ValueError, match="needs features"):
        given.profile(positions(given.prototypes)[0])


def test_marks_lead_the_profile_and_say_nothing_twice(penguins):
    sel = summary(penguins.assign(kg=penguins.body_mass_g / 1000), missing="keep")
    for prototype, found in zip(positions(sel.prototypes), marks(*groups(sel), 5), strict=True):
        texts = sel.profile(prototype).text.to_series()
        assert 1 < len(found) <= 3
        assert found[0].text == texts.iloc[0]
        assert all(mark.text == texts[mark.feature] for mark in found)
        assert not {"kg", "body_mass_g"} <= {mark.feature for mark in found}


def test_a_mark_prefers_a_name_to_its_code_and_a_value_to_its_presence():
    first = N < 30
    table = {
        "age": np.where(N < 40, N % 5, np.nan),
        "code": first * 1,
        "sex": np.where(first, "f", "m"),
    }
    sel = ck.Selection(table, missing="keep")
    found = marks(groups(sel)[0], 1 - first, 1)[0]
    assert [(mark.feature, mark.brief) for mark in found] == [
        ("sex", "always f"),
        ("age", "never missing"),
    ]


def test_spreads_account_for_every_row(penguins):
    table = penguins.assign(tag=list("abcdefghijk") * 31 + list("abc"))
    sel = summary(table, missing="keep")
    rows = snapshot(sel).group(positions(sel.prototypes)[0])
    found = {said.feature: bars for said, bars in histograms(snapshot(sel).features, rows)}
    assert set(found) == set(table)
    group = table[sel.assign().prototype.values == positions(sel.prototypes)[0]]
    for name, spread in found.items():
        present = [rows[name].notna().mean() for rows in (group, table)]
        assert_allclose([spread.own.sum(), spread.other.sum()], present)
    island = found["island"]
    assert_allclose(island.own, [(group.island == name).mean() for name in island.labels])
    assert_allclose(found["year"].other, table.year.value_counts(normalize=True).sort_index())
    assert found["tag"].labels[7:] == ["4 others"]


def test_the_words_of_a_text_speak_for_its_embedding():
    topics = np.array(["refund", "delivery", "password"])[N % 3]
    table = pd.DataFrame(
        {
            "text": [f"About the {topic}, case {n}" for n, topic in enumerate(topics)],
            "vector": list(np.eye(3)[N % 3] + normals(120) / 20),
        }
    )
    sel = summary(table, 3, 0, text="drop")
    for prototype, (mark,) in zip(positions(sel.prototypes), marks(*groups(sel), 3), strict=True):
        assert (mark.kind, mark.brief) == (Kind.WORDS, f"“{topics[prototype]}”")
        assert f"rich in {mark.brief} (100%, against 33%)" in sel.summary()
        assert table.text[prototype] in sel.summary()


@pytest.mark.parametrize(
    "values",
    [
        np.r_[1e6, 1e6, N[2:] % 7],
        np.r_[np.full(29, np.nan), 99, np.full(87, np.nan), 1, 2, 3],
        ["Rodian"] * 3 + ["Human", "Droid", "Gungan"] * 39,
    ],
    ids=["two huge values", "one value among gaps", "a rare class"],
)
def test_a_group_is_not_named_after_a_few_of_its_rows(values):
    sel = ck.Selection({"x": values, "y": N % 2}, missing="keep")
    assert marks(groups(sel)[0], 1 * (N >= 30), 1) == [[]]
