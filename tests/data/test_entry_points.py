"""The contract: a table as people type it gives what the clean one does, at every entry point."""

import datetime as dt
import io
import unicodedata
import warnings
from functools import cache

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
        "price": (HEIGHTS * 90 - 14_000 + RANDOM.normal(0, 400, ROWS)).round(2),
        "day": pd.Timestamp("2021-01-01") + pd.to_timedelta(RANDOM.integers(0, 700, ROWS), "D"),
        "town": RANDOM.choice(["Zürich", "Leeds", "São Paulo"], ROWS),
        "late": RANDOM.random(ROWS) < 0.3,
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
#: Types that each library holds in its own way.
ODD_TYPES = AWKWARD.assign(
    rownames=N + 1,
    cost=[f"{1000.5 + 7 * n:,}" for n in N],
    at=[dt.time(n % 24, n % 60) for n in N],
    seen=pd.to_datetime(N * N * 10**7, unit="ms").tz_localize("Asia/Tokyo"),
    remark=[f"a remark on row {n}" for n in N],
)


def amounts(form, marks=",."):
    return {"price": [form(x).translate(str.maketrans(",.", marks)) for x in CLEAN.price]}


def every_third(column, spell):
    return {column: [spell(cell) if n % 3 == 2 else cell for n, cell in enumerate(CLEAN[column])]}


def dates(form):
    return {"day": CLEAN.day.dt.strftime(form)}


def typed(columns, **options):
    """As pandas reads it back from a file."""
    text = CLEAN.assign(**columns).to_csv(index=False, **options)
    return pd.read_csv(io.StringIO(text), dtype={"postcode": str}, keep_default_na=False)


TYPED = {
    "American": typed(
        amounts("${:,.2f}".format) | dates("%m/%d/%Y") | every_third("plan", str.title),
        na_rep="N/A",
    ),
    "continental": typed(
        amounts("{:,.2f} €".format, ".,")
        | dates("%d.%m.%Y")
        | every_third("town", lambda town: unicodedata.normalize("NFD", town)),
        decimal=",",
    ),
    "accounts": typed(
        amounts(lambda x: f"({-x:,.2f})" if x < 0 else f"{x:,.2f}")
        | dates("%d-%b-%y")
        | every_third("town", lambda town: f" {town.upper()} ")
        | {"late": CLEAN.late.map({True: " true", False: " false"})},
        na_rep="-9999",
    ),
    "exported": typed(
        amounts(lambda x: f"{x:,.2f}".replace("-", "−"), "\u202f,")
        | dates("%d/%m/%Y 12:00:00 AM")
        | every_third("plan", "{}.".format)
        | {"rownames": N + 1, "email": [f"user.{n}@example.org" for n in N]},
        na_rep="#N/A",
    ),
}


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
    "mutual_information": lambda t: ck.mutual_information(["price", "town"], "weight", data=t).mi,
    "transfer_entropy": lambda t: ck.transfer_entropy(t["price"], t["weight"]).local_mi,
    "pairwise_mi": lambda t: ck.pairwise_mi(t, target=t["height"]),
    "entropy": lambda t: ck.entropy(["weight", "price", "day", "town"], data=t).entropy,
    "explore": lambda t: ck.explore(t, prototypes=3, projection="pca").selection.witness,
    "SelectionWidget": lambda t: stepped(ck.SelectionWidget(t, labels="plan").selection),
    "ComparisonWidget": lambda t: ck.ComparisonWidget(*halves(t)).result.witness,
    "KSGPanel": lambda t: ck.KSGPanel("price", "day", given="town", data=t).mi,
    "FeatureWidget": lambda t: ck.FeatureWidget(t, target="height").selection.peek().gain,
}


def result_of(entry, table):
    with warnings.catch_warnings(record=True, action="always") as raised:
        figures = ENTRY_POINTS[entry](table)
    assert {each.category for each in raised} <= {ck.DataWarning}
    return figures, [str(each.message) for each in raised]


@cache
def clean_result(entry):
    return result_of(entry, CLEAN)


@pytest.mark.parametrize("entry", ENTRY_POINTS)
def test_an_awkward_table_gives_what_a_clean_one_does(entry):
    expected, warned = clean_result(entry)
    found, said = result_of(entry, AWKWARD)
    assert_allclose(found, expected, atol=1e-12)
    assert [text for text in said if "'tags'" not in text] == warned


@pytest.mark.parametrize("entry", ENTRY_POINTS)
def test_every_library_gives_the_same_result_and_warnings(entry):
    expected, warned = result_of(entry, ODD_TYPES)
    for form in (pl.from_pandas, pa.table):
        found, said = result_of(entry, form(ODD_TYPES))
        assert_allclose(found, expected, atol=1e-12)
        assert said == warned


@pytest.mark.parametrize("entry", ENTRY_POINTS)
def test_a_table_as_people_type_it_gives_what_the_clean_one_does(entry):
    expected, warned = clean_result(entry)
    for form, table in TYPED.items():
        found, said = result_of(entry, table)
        assert_allclose(found, expected, atol=1e-9, err_msg=form)
        assert said == warned, form


@pytest.mark.filterwarnings("ignore:120 rows of after")
@pytest.mark.parametrize("form", TYPED)
def test_a_set_that_is_only_typed_differently_is_no_different(form):
    after = TYPED[form][CLEAN.columns].assign(plan=CLEAN.plan, town=CLEAN.town)
    result = ck.compare(CLEAN, after.rename(columns=lambda name: f"{name.upper()} "))
    assert result.feature.values.tolist() == ck.compare(CLEAN, CLEAN).feature.values.tolist()
    assert result.p_value == 1


def test_the_audit_and_a_comparison_still_tell_of_spellings():
    table = TYPED["American"]
    assert "'Basic'" in " ".join(ck.Cleaning(table).findings.text.values)
    assert "'Basic'" in ck.compare(*halves(table)).notes
