"""The same awkward table, from each library, through every entry point."""

import datetime as dt
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

import critickit as ck

ROWS = 120
N = np.arange(ROWS)
RANDOM = np.random.default_rng(0)
HEIGHTS, AGES = RANDOM.normal(170, 9, ROWS).round(1), RANDOM.integers(18, 90, ROWS)
CLEAN = pd.DataFrame(
    {
        "height": HEIGHTS,
        "age": np.where(N == 40, np.nan, AGES),
        "weight": np.where(N == 80, np.nan, HEIGHTS * 0.4 + RANDOM.normal(0, 3, ROWS)),
        "grade": pd.Categorical(RANDOM.choice(["K", "1", "2", "3"], ROWS)),
        "postcode": pd.Categorical(RANDOM.choice(["02134", "35233", "90210"], ROWS)),
        "plan": RANDOM.choice(["basic", "plus"], ROWS),
    }
)
AWKWARD = CLEAN.assign(
    age=np.where(N == 40, "?", AGES.astype(str)),
    weight=CLEAN.weight.fillna(np.inf),
    grade=CLEAN.grade.astype(str),
    postcode=CLEAN.postcode.astype(str),
    tags=[[1.0] * (n % 3 + 1) for n in N],
    empty=np.nan,
    user_id=N * 3,
)
#: Columns that the entry points rightly take in different ways.
ODD_TYPES = AWKWARD.assign(
    rownames=N + 1,
    price=[f"{1000.5 + 7 * n:,}" for n in N],
    at=[dt.time(n % 24, n % 60) for n in N],
    seen=pd.to_datetime(N * N * 10**7, unit="ms").tz_localize("Asia/Tokyo"),
    remark=[f"a remark on row {n}" for n in N],
)


def stepped(selection):
    selection.add_prototypes(3)
    return selection.witness


def selected(table):
    return stepped(ck.Selection(table, labels=table["plan"]))


def halves(table):
    return table[: ROWS // 2], table[ROWS // 2 :]


def missed(table):
    predictions = np.where(HEIGHTS > 178, "pro", CLEAN.plan)
    return ck.failures(table, labels=table["plan"], predictions=predictions)


ENTRY_POINTS = {
    "Selection": selected,
    "audit": lambda t: ck.audit(t, labels=t["plan"]).label_doubt,
    "compare": lambda t: ck.compare(*halves(t)).witness,
    "failures": lambda t: missed(t).in_group,
    "FeatureSelection": lambda t: ck.FeatureSelection(t, t["height"]).peek().gain,
    "mutual_information": lambda t: ck.mutual_information(["age", "grade"], "weight", data=t).mi,
    "transfer_entropy": lambda t: ck.transfer_entropy(t["age"], t["weight"]).local_mi,
    "pairwise_mi": lambda t: ck.pairwise_mi(t, target=t["height"]),
    "entropy": lambda t: ck.entropy(["weight", "postcode"], data=t).entropy,
    "explore": lambda t: ck.explore(t, prototypes=3, projection="pca").selection.witness,
    "SelectionWidget": lambda t: stepped(ck.SelectionWidget(t, labels="plan").selection),
    "ComparisonWidget": lambda t: ck.ComparisonWidget(*halves(t)).result.witness,
    "KSGPanel": lambda t: ck.KSGPanel("age", "weight", data=t).mi,
    "FeatureWidget": lambda t: ck.FeatureWidget(t, target="height").selection.peek().gain,
}


def result_of(entry, table):
    with warnings.catch_warnings(record=True, action="always") as raised:
        figures = ENTRY_POINTS[entry](table)
    assert {each.category for each in raised} <= {ck.DataWarning}
    return figures, [str(each.message) for each in raised]


@pytest.mark.parametrize("entry", ENTRY_POINTS)
def test_an_awkward_table_gives_what_a_clean_one_does_and_says_why(entry):
    expected, _ = result_of(entry, CLEAN)
    found, said = result_of(entry, AWKWARD)
    assert_allclose(found, expected, atol=1e-12)
    assert any("inf in 1 row of column 'weight'" in text for text in said)


@pytest.mark.parametrize("entry", ENTRY_POINTS)
def test_every_library_gives_the_same_result_and_warnings(entry):
    expected, warned = result_of(entry, ODD_TYPES)
    for form in (pl.from_pandas, pa.table):
        found, said = result_of(entry, form(ODD_TYPES))
        assert_allclose(found, expected, atol=1e-12)
        assert said == warned
