"""With text="keep", a column of text gives what the same column would if it were parsed."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import critickit as ck
from critickit.core import topics
from tests.data.helpers import matrix, normals, only_doubt, read
from tests.selection.helpers import positions

N = np.arange(150)
PLAIN = normals(150)
DAYS = pd.Timestamp("2020-01-01") + pd.to_timedelta(N * N % 701, "D")
MOMENTS = DAYS + pd.to_timedelta(N * 37, "min")
AMOUNTS = (N * N % 997 - 300) * 12.25
SUBJECTS = [
    ["goal", "match", "striker", "league", "coach"],
    ["vote", "senate", "election", "party", "law"],
    ["recipe", "oven", "butter", "flour", "bake"],
]
TEXTS = [
    "the " + " and ".join(SUBJECTS[n % 3][n // step % 5] for step in (3, 15, 7)) + f" {n}"
    for n in N
]
#: The data of format-3.json. Neither may ever change.
EVERY_KIND = pd.DataFrame(
    {
        "day": DAYS.strftime("%d/%m/%Y"),
        "price": [f"${amount:,.2f}" for amount in AMOUNTS],
        "shop": [f"shop {n * n % 139}" for n in N],
        "remark": TEXTS,
        "age": ["?" if n == 70 else str(18 + n % 60) for n in N],
        "at": MOMENTS.strftime("%H:%M"),
        "plan": ["basic", "plus"] * 75,
        "churn": ["no", "no", "yes"] * 50,
    }
)
FORMAT_3 = Path(__file__).parents[1] / "selection/format-3.json"


@pytest.mark.parametrize(
    ("texts", "parsed"),
    [
        *[(DAYS.strftime(f), DAYS) for f in ("%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%b %d, %Y")],
        (DAYS.strftime("%m/%d/%y"), DAYS),
        (MOMENTS.strftime("%d/%m/%Y %H:%M"), MOMENTS),
        (MOMENTS.tz_localize("Japan").astype(str), MOMENTS.tz_localize("Japan")),
        (MOMENTS.strftime("%I:%M %p"), MOMENTS.hour * 3600 + MOMENTS.minute * 60),
        (MOMENTS.time, MOMENTS.hour * 3600 + MOMENTS.minute * 60),
        *[([f.format(x) for x in AMOUNTS], AMOUNTS) for f in ("{:,}", "${:,}", "{} kg", "{}%")],
        ([f"{x} EUR".replace(".", ",") for x in AMOUNTS], AMOUNTS),
    ],
)
def test_text_gives_the_matrix_of_its_parsed_column(texts, parsed):
    features = read(PLAIN.assign(c=np.asarray(texts)), text="keep")
    assert_array_equal(features.values, matrix(PLAIN.assign(c=parsed)))
    assert features.report.notes[0].startswith("Read 'c' as")
    assert not features.report.doubts


def test_days_and_months_that_could_be_swapped_name_format():
    early = pd.DataFrame({"day": DAYS[DAYS.day < 13].strftime("%d/%m/%Y")})
    assert "format='%d/%m/%Y'" in only_doubt(early, "date order", text="keep").text


def test_a_quantity_in_another_unit_is_a_stray():
    weights = ["3 lb" if n == 70 else f"{n} kg" for n in N]
    doubt = only_doubt(PLAIN.assign(c=weights), "stray", text="keep", missing="keep")
    assert doubt.positions.tolist() == [70]


def test_many_classes_keep_their_commonest_and_ids_and_names_stay_out():
    names = [f"Ann {chr(65 + n % 26)}{chr(97 + n // 26)} Lee" for n in N]
    table = EVERY_KIND[["shop"]].assign(user_id=[f"u{n}" for n in N], name=names, rownames=N)
    table = table.assign(order_id=N // 2, id_str=[f"o-{n // 2}" for n in N])
    features = read(table, text="keep")
    assert (features.layout.names, features.values.shape[1]) == (["shop"], 50)
    assert not features.report.doubts


@pytest.mark.parametrize("form", [list, pd.Series, lambda texts: {"text": texts}])
def test_short_texts_give_a_prototype_for_each_topic(form):
    sel = ck.Selection(form(TEXTS), text="keep")
    sel.add_prototypes(3)
    assert sorted(position % 3 for position in positions(sel.prototypes)) == [0, 1, 2]
    new = sel.assign(form(["a late goal for the coach", "bake it in the oven"]))
    assert (new.prototype.values % 3).tolist() == [0, 2]


def test_an_embedding_stands_for_the_text_beside_it():
    table = {"text": TEXTS, "vector": list(PLAIN.to_numpy())}
    assert read(table, text="keep").layout.names == ["vector"]


@pytest.mark.filterwarnings("ignore:Found '\\?'")
def test_the_format_3_file_opens_whole_whatever_the_svd_gives(monkeypatch):
    saved, fit = json.loads(FORMAT_3.read_text()), topics.Topics.fit
    monkeypatch.setattr(topics.Topics, "fit", lambda texts, *rest: fit(texts[::2], *rest))
    monkeypatch.setattr("critickit.data.policy._conversion", None)  # nothing is guessed again
    sel = ck.Selection.load(FORMAT_3, EVERY_KIND)
    assert sel.history.position.values.tolist() == [s.get("position", -1) for s in saved["steps"]]
    assert sel.history.mmd2.values.tolist() == [step["mmd2"] for step in saved["steps"]]
    assert_allclose(sel.assign(EVERY_KIND[:9]).distance, sel.assign().distance[:9], atol=1e-6)
    with pytest.raises(ValueError, match="values differ"):
        ck.Selection.load(FORMAT_3, EVERY_KIND.assign(remark=["another one", *TEXTS[1:]]))


@pytest.mark.filterwarnings("ignore:Found '\\?'")
def test_swapped_class_names_are_a_warning_and_no_refusal():
    swapped = EVERY_KIND.assign(churn=EVERY_KIND.churn.map({"no": "yes", "yes": "no"}))
    with pytest.warns(ck.DataWarning, match="'no' is now 'yes' and 'yes' is now 'no'"):
        assert ck.Selection.load(FORMAT_3, swapped).prototypes.label.size


@pytest.mark.parametrize(
    "texts",
    [
        DAYS.strftime("%d %b %Y"),
        MOMENTS.strftime("%H:%M"),
        [f"{amount} kg" for amount in AMOUNTS],
        [f"kind {n % 60}" for n in N],
        [" ".join(np.roll(SUBJECTS[n % 3], n)[:4]) + f" {n}" for n in N],
    ],
)
def test_a_new_row_may_lack_a_text_of_any_meaning(texts):
    table = PLAIN.assign(c=texts)
    selection = ck.Selection(table, text="keep", missing="keep")
    selection.add_prototypes(2)
    with pytest.warns(ck.DataWarning, match="new rows lack values in 'c'"):
        assigned = selection.assign(table[:1].assign(c=None))
    assert assigned.sizes["sample"] == 1


@pytest.mark.parametrize("debit", ["({:,.2f})", "{:.2f}-", "(${:,.2f})"])
def test_negative_amounts_as_accounts_write_them_are_never_gaps(debit):
    credit = debit.strip("()-")
    table = PLAIN.assign(c=[(debit if each < 0 else credit).format(abs(each)) for each in AMOUNTS])
    assert_allclose(matrix(table, text="keep"), matrix(PLAIN.assign(c=AMOUNTS)))
    assert "numbers as text" in only_doubt(table, "left out").text


@pytest.mark.parametrize("separator", [";", "\t"])
def test_lines_that_were_not_split_are_not_taken_for_free_text(separator):
    text = PLAIN.assign(c=[" ".join(SUBJECTS[n % 3]) for n in N]).to_csv(sep=separator)
    with pytest.raises(ValueError, match="wrong separator"):
        read(pd.read_csv(io.StringIO(text)), text="keep")
