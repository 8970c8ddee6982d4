"""Doubtful labels, and twins."""

import numpy as np
import pandas as pd
import pytest

from critickit import DataWarning
from critickit.auditing import label_votes, odd_cells
from critickit.auditing import rows as audited
from critickit.auditing.auditing import audit
from critickit.core import nearest_rows
from tests.audit.data import blobs, examined, findings, made_up_names, parcels


@pytest.fixture(autouse=True)
def few_landmarks(monkeypatch):
    """Their eigenvectors are nearly all that small data costs."""
    monkeypatch.setattr(label_votes, "LANDMARKS", 120)


@pytest.mark.parametrize("columns", [5, 80])
def test_flipped_labels_are_the_findings(columns):
    rows, true = blobs(columns=columns)
    labels = true.copy()
    labels[[4, 50, 99]] = (true[[4, 50, 99]] + 1) % 3
    found = audit(rows, labels=labels)
    assert findings(found).kind.to_dict() == {4: "label", 50: "label", 99: "label"}
    np.testing.assert_array_equal(found.suggested_label[labels != true], true[labels != true])
    assert found.finding[4] == "It is labelled 2, but looks like 1."
    assert ((found.label_doubt > 0.9) == (labels != true)).all()
    assert found.label_doubt.min() >= 0
    assert found.label_doubt.max() <= 1


@pytest.mark.parametrize("overlap", [0, 0.15])
def test_labels_that_the_rows_predict_poorly_give_no_findings(overlap):
    rows, labels = blobs(600)
    rows += (overlap - 1) * 8 * np.eye(5)[labels]
    assert findings(audit(rows, labels=labels)).empty


def test_a_class_that_is_mostly_unforeseen_gives_no_findings():
    rows, labels = blobs(900, classes=1)
    labels[:45] = 1
    rows[:20, 1] += 8
    found = audit(rows, labels=labels)
    assert (found.label_doubt[20:45] > 0.9).all()
    assert findings(found).empty


def test_unlabelled_rows_stay_and_are_checked_for_all_else():
    table = parcels()
    table.loc[[2, 3], "box"] = None
    table.loc[3, "width"] *= 10
    with pytest.warns(DataWarning, match="'box' is missing in 2 rows"):
        found = audit(table, labels="box")
    assert np.flatnonzero(found.label_doubt.isnull()).tolist() == [2, 3]
    assert found.suggested_label.values.tolist() == table.box.fillna("").tolist()
    assert findings(found).index.tolist() == [3]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (np.zeros(300), "fewer than two classes"),
        ([f"class {row}" for row in range(300)], "fewer than two classes with enough rows"),
    ],
)
def test_labels_that_cannot_be_checked_say_why(labels, cause):
    with pytest.warns(DataWarning, match=cause):
        found = audit(blobs()[0], labels=labels)
    assert found.label_doubt.isnull().all()
    assert findings(found).empty


def test_among_very_many_classes_the_common_ones_are_checked():
    rows, labels = blobs()
    labels[4], labels[150:] = 2, np.arange(3, 153)
    found = audit(rows, labels=[f"class {each}" for each in labels])
    assert findings(found).suggested_label.to_dict() == {4: "class 1"}
    assert np.flatnonzero(found.label_doubt.isnull()).tolist() == list(range(150, 300))
    assert found.warnings == ""


def test_a_class_of_one_row_is_no_finding():
    rows, labels = blobs()
    labels[0] = 7
    assert findings(audit(rows, labels=labels)).empty


def test_twins_point_back_and_those_whose_labels_differ_come_first():
    table = parcels().rename(index=lambda row: f"p{row}")
    table.iloc[[100, 200, 300]] = table.iloc[[1, 2, 3]].to_numpy()
    table.loc["p200", "noise"] += 0.001
    table["grade"] = np.where(np.random.default_rng(0).random(400) < 0.5, "a", "b")
    table.loc[["p1", "p100", "p2", "p200", "p3"], "grade"], table.loc["p300", "grade"] = "a", "b"
    found = audit(table, labels="grade")
    assert list(findings(found).finding.items()) == [
        ("p300", "It repeats row p3, but is labelled b where that row is a."),
        ("p100", "It repeats row p1."),
        ("p200", "It nearly repeats row p2."),
    ]
    assert findings(found).twin.tolist() == [3, 1, 2]
    assert (found.twin >= 0).sum() == 3


def test_several_near_repeats_of_one_row_do_not_hide_each_other():
    rows = np.random.default_rng(0).normal(size=(200, 64))
    rows[[50, 60, 70]] = rows[5] + np.random.default_rng(1).normal(0, 0.02, (3, 64))
    assert sorted(findings(audit(rows)).index) == [50, 60, 70]


def test_prices_are_a_quantity_and_not_classes():
    table = parcels().assign(price=lambda each: each.length * each.width)
    true = table.price[4]
    table.loc[4, "price"] *= 10
    found = audit(table, labels="price")
    assert findings(found).odd_feature.to_dict() == {4: "price"}
    assert found.expected[4] == pytest.approx(true, rel=0.05)
    assert {"label_doubt", "suggested_label"} <= set(found)


def test_rows_are_twins_under_another_id_but_not_under_another_name():
    table = parcels()
    table.iloc[9] = table.iloc[8]
    texts = [f"parcel {row}" for row in table.index]
    found = findings(audit(table.assign(parcel_id=texts)))
    assert found.finding.to_dict() == {9: "It repeats row 8 in all but 'parcel_id'."}
    assert (audit(table.assign(name=texts)).twin == -1).all()
    painters = made_up_names(400, np.random.default_rng(0))
    assert (audit(table.assign(rownames=painters)).twin == -1).all()


def test_a_pasted_row_is_a_twin_in_a_table_of_text():
    random = np.random.default_rng(0)
    table = pd.DataFrame({name: made_up_names(300, random, words=2) for name in ("name", "street")})
    table.iloc[[100, 200]] = table.iloc[[1, 2]].to_numpy()
    table.loc[200, "street"] = table.street[2][:-1]
    assert findings(audit(table)).finding.to_dict() == {
        100: "It repeats row 1.",
        200: "It nearly repeats row 2.",
    }


def test_repeats_in_coarse_columns_are_chance():
    table = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (500, 4)))
    found = audit(table)
    assert findings(found).empty
    np.testing.assert_array_equal(found.twin >= 0, table.duplicated())
    assert f"Passed over {table.duplicated().sum()} repeated rows" in found.notes


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_close_pairs_in_few_dimensions_are_chance(columns):
    assert (audit(np.random.default_rng(0).normal(size=(2000, columns))).twin == -1).all()


@pytest.mark.parametrize("count", [20, 400])
def test_pasted_rows_are_each_a_finding_and_sure_if_their_ids_repeat_too(count):
    table = pd.concat([parcels(), parcels()[:count]])
    (story,) = examined(table).stories
    assert [(each.row, each.twin) for each in story] == [(400 + row, row) for row in range(count)]
    assert not any(each.sure for each in story)
    (story,) = examined(table.assign(id=table.index)).stories
    assert [each.sure for each in story] == [True] * count


def test_copies_do_not_vouch_for_each_others_labels():
    rows, labels = blobs()
    labels[:5] = (labels[:5] + 1) % 3
    found = audit(pd.DataFrame(np.tile(rows, (3, 1))), labels=np.tile(labels, 3))
    assert set(np.flatnonzero(found.kind == "label") % 300) == set(range(5))


@pytest.mark.parametrize("centres", [1000, 10], ids=["one region", "several regions"])
def test_the_path_for_large_data_finds_the_same(monkeypatch, centres):
    monkeypatch.setattr(nearest_rows, "MOST_CENTRES", centres)
    monkeypatch.setattr(nearest_rows, "MOST_EXACT", 500)
    monkeypatch.setattr(nearest_rows, "ROWS_PER_CLUSTER", 100)
    monkeypatch.setattr(odd_cells, "MOST_FITTED", 600)
    monkeypatch.setattr(label_votes, "MOST_FITTED", 600)
    monkeypatch.setattr(audited, "MOST_MARKS", 0)
    table = parcels(3000).assign(depot=[f"d{row % 20}" for row in range(3000)])
    table.loc[5, "depot"] = None
    table.loc[2000, "height"] *= 10
    table.iloc[2500] = table.iloc[10]
    table.loc[2500, "noise"] += 1e-4
    table.loc[2900, "box"] = {"crate": "carton", "carton": "crate"}[table.box[2900]]
    found = audit(table, labels="box")
    assert findings(found).kind.to_dict() == {2000: "value", 2500: "twin", 2900: "label"}
    assert "within seeded clusters" in found.notes


def test_a_pasted_row_is_a_twin_though_people_share_names():
    random = np.random.default_rng(0)
    names, streets = made_up_names(150, random, words=2), made_up_names(200, random, words=2)
    table = pd.DataFrame({"name": random.choice(names, 200), "street": streets})
    table.iloc[30] = table.iloc[3]
    assert findings(audit(table)).finding.to_dict() == {30: "It repeats row 3."}
