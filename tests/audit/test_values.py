"""Odd values."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from critickit import DataWarning
from critickit.auditing.auditing import audit
from tests.audit.data import examined, findings, made_up_names, parcels, people


@pytest.mark.parametrize("seed", range(3))
def test_a_clean_table_has_no_findings(seed):
    found = audit(parcels(seed=seed))
    assert findings(found).empty
    assert (found.oddness > 0).all()
    assert found.warnings == ""


@pytest.mark.parametrize("gaps", [0, 0.15])
@pytest.mark.parametrize(
    ("factor", "cause"),
    [(10, "factor"), (0.1, "factor"), (-1, "factor"), (0, "code"), (1.4, "prediction")],
)
def test_a_slip_is_named_with_what_its_row_suggests(factor, cause, gaps):
    table = parcels()
    true = table.width[7]
    holes = np.random.default_rng(0).random(table.shape) < gaps
    holes[7] = False
    table = table.mask(holes)
    table.loc[7, "width"] *= factor
    found = findings(audit(table))
    assert found.index.tolist() == [7]
    row = found.iloc[0]
    assert (row.kind, row.odd_feature) == ("value", "width")
    assert row.expected == pytest.approx(true, rel=0.05)
    (finding,) = examined(table).findings
    assert (finding.cause, finding.text, finding.sure) == (cause, row.finding, False)
    assert finding.suggestion == {"factor": true, "code": None}.get(cause, row.expected)


def test_a_slip_is_found_beside_a_gap_in_its_own_row():
    table = parcels()
    true = table.width[7]
    table.loc[7, ["length", "width"]] = np.nan, true * 10
    assert findings(audit(table)).expected.to_dict() == {7: pytest.approx(true, rel=0.05)}


def test_dates_and_classes_can_be_odd():
    table = parcels()
    table.loc[3, "arrived"] -= pd.Timedelta(days=365)
    crate = table.index[table.box == "crate"][9]
    table.loc[crate, "carrier"] = "post"
    found = findings(audit(table))
    assert set(found.index) == {3, crate}
    assert found.expected.isna().all()
    assert found.finding[crate] == "carrier is 'post', where the other columns suggest 'freight'."
    assert found.odd_feature[3] in ("sent", "arrived")
    assert pd.Timestamp(found.expected_text[3]) == pd.Timestamp(found.expected_text[3]).normalize()


def test_a_flag_in_text_is_suggested_as_it_is_spelt():
    table = parcels().assign(large=lambda t: np.where(t.box == "crate", "TRUE", "FALSE"))
    table.loc[table.index[table.box == "crate"][9], "large"] = "FALSE"
    assert [each.suggestion for each in examined(table).findings] == ["TRUE"]


def test_a_rule_with_many_exceptions_does_not_outrank_a_slip():
    table = parcels(2000)
    table.loc[table.index[table.box == "crate"][:12], "carrier"] = "post"
    table.loc[1000, "width"] *= 1.1
    assert audit(table).oddness.argmax("sample") == 1000


def test_a_true_extreme_is_told_from_a_contradiction():
    table = parcels()
    table.loc[0, ["length", "width", "height"]] = 300, 200, 100
    table.loc[0, ["box", "carrier"]] = "crate", "freight"
    table.loc[1, ["length", "width", "height"]] = 30, 20, 14
    table.loc[1, ["box", "carrier"]] = "carton", "post"
    found = audit(table)
    assert findings(found).index[0] == 1
    assert found.oddness[0] < found.oddness[1] / 2


def test_two_slips_in_a_row_do_not_excuse_each_other():
    table = parcels()
    true = table.loc[5].copy()
    table.loc[5, ["width", "height"]] = true.width * 10, true.height * 2
    found = findings(audit(table))
    assert found.odd_feature.to_dict() == {5: "width"}
    assert found.expected[5] == pytest.approx(true.width, rel=0.05)


def test_zeros_that_agree_are_found_and_told_once_before_they_are_repeated():
    table = parcels()
    table.loc[10:13, "height"] = 0
    table.loc[10:11, ["length", "width"]] = 0
    table.loc[50, "width"] *= 1.4
    found = findings(audit(table))
    assert found.index[1] == 50
    zeros = found.drop(50)
    assert sorted(zeros.index) == [10, 11, 12, 13]
    assert zeros.finding.str.startswith("height is 0 here and in 3 other rows, where").all()


def test_more_columns_than_rows():
    random = np.random.default_rng(0)
    values = random.normal(size=(40, 3)) @ random.normal(size=(3, 450))
    table = pd.DataFrame(values + random.normal(0, 0.05, values.shape)).add_prefix("gene ")
    table.iloc[9, 333] += 4
    found = findings(audit(table))
    assert found.odd_feature.to_dict() == {9: "gene 333"}
    assert found.expected[9] == pytest.approx(values[9, 333], abs=0.4)


def test_columns_that_repeat_each_other_or_are_constant_do_no_harm():
    table = parcels().assign(copy=lambda t: t.length, total=lambda t: t.length + t.width, one=1)
    assert findings(audit(table)).empty
    table.loc[4, "total"] += 15
    assert findings(audit(table)).odd_feature.to_dict() == {4: "total"}


def test_a_huge_value_hides_no_other():
    table = parcels()
    table.loc[1, "width"], table.loc[2, "width"] = 1e37, table.width[2] * 2
    assert findings(audit(table)).index.tolist() == [1, 2]


def test_rare_flags_and_long_tails_are_no_findings():
    random = np.random.default_rng(0)
    table = parcels(2000).assign(
        flag=(random.random(2000) < 0.005) * 1,
        rain=np.where(random.random(2000) < 0.03, random.exponential(size=2000), 0),
        income=random.lognormal(10, 1.5, 2000),
    )
    assert findings(audit(table)).empty


def test_a_cap_is_a_warning_and_common_codes_hide_no_slip():
    table = parcels()
    table["noise"] = table.noise.clip(upper=1.25)
    table.loc[:29, "width"] = -9999
    table.loc[40, "width"] *= 2
    with pytest.warns(DataWarning):
        found = audit(table)
    (cap,) = found.warnings.splitlines()
    assert f"'noise' holds 1.25 in {(table.noise == 1.25).sum()} rows" in cap
    assert sorted(findings(found).index) == [*range(30), 40]


def test_one_column_has_no_others_to_speak_of():
    values = np.append(np.random.default_rng(0).normal(50, 1, 200), 500)
    assert findings(audit(values)).finding.to_dict() == {
        200: "Column 0 is 500, where 50 would fit: it is 10 times too large."
    }


@pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        sparse.csr_array,
        lambda rows: rows.reshape(-1, 8, 8),
        lambda rows: pd.DataFrame({"vector": list(rows)}),
    ],
)
def test_images_and_embeddings_are_judged_by_distance(form):
    rows = np.random.default_rng(0).normal(size=(100, 64))
    rows[17] *= 5
    found = audit(form(rows))
    distances = np.sort(np.linalg.norm(rows[:, None] - rows, axis=2))[:, 1:11]
    np.testing.assert_allclose(found.oddness, distances.mean(axis=1))
    assert (found.odd_feature == "").all()
    assert findings(found).kind.to_dict() == {17: "value"}


@pytest.mark.parametrize("count", [8, 40])
def test_heights_in_metres_do_not_mask_each_other(count):
    table = people()
    table.loc[: count - 1, "height"] /= 100
    found = findings(audit(table))
    assert sorted(found.index) == list(range(count))
    assert found.finding.str.endswith(f"100 times too small, like {count - 1} other rows.").all()


def test_a_class_that_lies_apart_is_no_slip():
    table = people()
    table.loc[:19, "plan"], table.loc[:19, "age"] = "firm", table.age[:20] * 400
    assert findings(audit(table)).empty


def test_a_site_with_a_unit_of_its_own_is_found():
    table = people().assign(site=[f"site {row % 12}" for row in range(600)])
    table.loc[::12, "height"] /= 100
    found = findings(audit(table))
    assert sorted(found.index) == list(range(0, 600, 12))
    assert found.finding.str.endswith("100 times too small, like 49 other rows.").all()


def test_a_class_may_lie_apart_in_a_column_of_very_many_classes():
    firm = np.arange(600) % 100
    table = people().assign(firm=np.array(made_up_names(100, np.random.default_rng(0)))[firm])
    table.loc[firm < 10, "age"] *= 400
    assert findings(audit(table)).empty


def test_a_rare_event_that_two_columns_record_is_no_pair_of_slips():
    random, table = np.random.default_rng(0), people(3000)
    boats = (random.random(3000) < 0.006) * random.integers(1, 3, 3000)
    table = table.assign(boats=boats, premium=boats * random.integers(2, 5, 3000))
    assert findings(audit(table)).empty


def test_a_plain_slip_needs_no_more_oddness_in_a_small_table():
    table = people(30)
    table.loc[3, "age"] = -41
    table.loc[4, "weight"] = 0
    assert findings(audit(table)).odd_feature.to_dict() == {3: "age", 4: "weight"}


def test_a_gap_among_classes_casts_no_blame_on_another_column():
    table = parcels(2000)
    table["insurer"] = np.where(table.box == "crate", "Acme", None)
    table.loc[table.index[table.box == "carton"][:99], "insurer"] = "Other"
    table.loc[table.index[table.box == "crate"][:3], "insurer"] = None
    assert findings(audit(table[["box", "insurer", "noise"]])).empty


@pytest.mark.parametrize(("zone", "unit"), [("Asia/Tokyo", "D"), (None, "ms")])
def test_times_are_quoted_as_the_table_has_them(zone, unit):
    start = pd.Timestamp("2023-01-01", tz=zone) + pd.to_timedelta(np.arange(400), unit)
    table = pd.DataFrame({"step": np.arange(400), "start": start, "again": np.arange(400)})
    table.loc[51, "start"] = start[351]
    texts = [str(each).removesuffix(" 00:00:00+09:00").removesuffix("000") for each in start]
    assert findings(audit(table)).finding.to_dict() == {
        51: f"start is {texts[351]}, where the other columns suggest {texts[51]}."
    }


def test_one_odd_value_in_many_rows_is_one_story():
    table = people()
    table.loc[:14, "weight"] = 0
    (story,) = examined(table).stories
    assert sorted((each.row, each.cause) for each in story) == [(row, "code") for row in range(15)]


def test_many_columns_with_long_tails_do_not_add_up_to_many_findings():
    table = pd.DataFrame(np.random.default_rng(0).standard_t(4, size=(500, 120))).add_prefix("c")
    table.loc[7, "c3"] = 100
    found = findings(audit(table))
    assert found.index[0] == 7
    assert len(found) <= 0.01 * len(table)


@pytest.mark.parametrize("seed", range(3))
def test_a_long_tail_on_both_sides_hides_no_towering_value(seed):
    table = pd.DataFrame(np.random.default_rng(seed).standard_t(3, size=(500, 6))).add_prefix("c")
    table.loc[7, "c3"] = 100
    assert findings(audit(table)).odd_feature.get(7) == "c3"
