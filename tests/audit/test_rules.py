"""Typos, placeholders, formats and broken dependencies."""

import numpy as np
import pandas as pd
import pytest

from critickit import audit
from tests.audit.data import addresses, findings, made_up_names, people


def with_column(values, faults):
    """The findings for people with one more column, in which some rows are replaced."""
    table = people().assign(text=pd.Series(values, dtype=object))
    table.loc[list(faults), "text"] = list(faults.values())
    return findings(audit(table))


def test_typos_come_with_their_likely_spelling():
    table = people()
    table.loc[[3, 4, 5], "plan"] = "basci", "pluss", "prp"
    found = findings(audit(table))
    assert found.expected_text.to_dict() == {3: "basic", 4: "plus", 5: "pro"}
    assert found.finding[5] == f"plan is 'prp', where {sum(table.plan == 'pro')} rows have 'pro'."
    assert set(zip(found.kind, found.odd_feature, strict=True)) == {("value", "plan")}
    assert found.oddness.min() >= 9


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("site 11", "site 12"),
        ("employed", "unemployed"),
        ("type A", "type B"),
        ("Stage III", "Stage IIII"),
        ("LGA", "LGB"),
        ("BBB", "BBB-"),
        ("18-24", "65+"),
    ],
)
def test_a_rare_class_that_is_close_by_design_is_no_typo(common, rare):
    assert with_column([common, common + " 2"] * 300, {7: rare}).empty


def test_names_that_are_close_by_chance_are_no_typos():
    random = np.random.default_rng(0)
    names = [name[1:5] for name in made_up_names(400, random)]
    assert with_column([names[rank % 400] for rank in random.zipf(1.2, 600)], {}).empty


def test_a_few_placeholders_are_findings_and_a_regular_one_is_none():
    table = people()
    table.loc[:4, "plan"] = "null", "N/A", "?", "-", ""
    assert findings(audit(table)).expected_text.to_dict() == dict.fromkeys(range(5), "missing")
    table.loc[:59, "plan"] = "Unknown"
    assert findings(audit(table)).empty


@pytest.mark.parametrize("classes", [["none", "some", "much"], ["+", "-", "++"]])
def test_a_class_that_looks_like_a_placeholder_is_none(classes):
    assert with_column(classes * 200, {}).empty


@pytest.mark.parametrize("stray", ["?", ">3", "#DIV/0!", np.inf])
def test_a_stray_among_numbers_is_a_finding(stray):
    found = with_column(people(seed=1).age, {9: stray})
    assert found.odd_feature.to_dict() == {9: "text"}
    assert found.finding[9].startswith(f"text is {'∞' if stray == np.inf else repr(stray)}, ")


@pytest.mark.parametrize(
    ("form", "fault", "meant"),
    [
        ("555-010-{:04}", "555.010.9999", "555-010-9999"),
        ("555-010-{:04}", "555-010-999", "missing"),
        ("{} oz", "12 ounces", "12 oz"),
        ("{} kg", "12 lb", "5.44310844 kg"),
        ("{} kg", "12 ml", "missing"),
        ("{}-19", "11-Sep", "11-9"),
        ("guest{}@example.org", "guest.example.org", "missing"),
        ("Author {}", "MÃ¼ller", "Müller"),
        ("Author {}", "O''Neil &amp; Sons", "O'Neil & Sons"),
    ],
)
def test_a_rare_shape_or_a_garbled_text_is_a_finding(form, fault, meant):
    assert with_column(map(form.format, range(600)), {9: fault}).expected_text.to_dict() == {
        9: meant
    }


@pytest.mark.parametrize(("usual", "lone"), [("Norway", "Chile"), (2024, 2042), (True, False)])
def test_a_column_that_is_constant_but_for_one_row(usual, lone):
    assert with_column([usual] * 600, {0: lone}).expected_text.to_dict() == {0: str(usual)}


def test_an_infinity_in_an_array_is_a_finding():
    values = people().select_dtypes("number").to_numpy(copy=True)
    values[3, 1] = -np.inf
    assert findings(audit(values)).odd_feature.to_dict() == {3: 1}


def test_a_broken_dependency_names_the_cell_the_group_and_the_majority():
    table = addresses()
    assert findings(audit(table)).empty
    true = table.copy()
    table.loc[0, "town"] = true.town[
        (true.town != true.town[0]) & (true.state == true.state[0])
    ].iloc[0]
    table.loc[1, "zip"] = true.zip[~true.state.isin(true.state[:3])].iloc[0]
    table.loc[2, "state"] = None
    found = findings(audit(table))
    assert found.odd_feature.to_dict() == {0: "town", 1: "zip", 2: "state"}
    assert found.expected_text[2] == true.state[2]
    assert found.finding[0] == (
        f"town is {table.town[0]!r}, where the {sum(table.zip == table.zip[0]) - 1} other rows "
        f"with zip {table.zip[0]} have {true.town[0]!r}."
    )


def test_a_row_with_two_bad_cells_has_one_finding_that_names_both():
    table = addresses()
    table.loc[5, ["town", "bill"]] = table.town[5] + "x", 1e5
    (text,) = findings(audit(table)).finding
    assert text.startswith("bill is 100000")
    assert text.endswith("See also its town.")


def test_two_towns_of_one_name_break_no_rule():
    table = addresses()
    small = table.index[table.zip == table.zip[0]]
    table = table.drop(small[2:])
    table.loc[small[:2], "town"] = table.town[table.state != table.state[0]].iloc[0]
    assert findings(audit(table)).empty


def test_sources_that_disagree_are_outvoted_by_the_commonest_report():
    random = np.random.default_rng(0)
    flight = np.tile(np.arange(40), 20)
    true = 20 * flight + 300
    minutes = true + np.where(random.random(800) < 0.2, random.integers(1, 15, 800), 0)
    minutes[flight == 0] = [300, 305] * 9 + [300, 300]
    table = pd.DataFrame(
        {
            "flight": [f"XY{each}" for each in flight],
            "leaves": [f"{each // 60:02}:{each % 60:02}" for each in minutes],
        }
    )
    wrong = pd.Series(minutes != true)
    found = findings(audit(table))
    assert sorted(found.index) == wrong.index[wrong].tolist()
    assert found.expected_text.to_dict() == {
        row: table.leaves[true == true[row]].mode()[0] for row in found.index
    }


def test_a_second_regular_value_of_a_group_is_no_error():
    random = np.random.default_rng(0)
    grade, raised = random.integers(30, size=4000), random.random(4000) < 0.2
    grades = np.array(made_up_names(30, random))
    table = people(4000).assign(grade=grades[grade], rate=5 + grade + 0.4 * raised)
    assert findings(audit(table)).empty


def test_the_same_number_to_fewer_decimals_breaks_no_rule():
    table = addresses()
    table["latitude"] = (40 + np.sqrt(table.zip) / 100).round(5)
    table.loc[[5, 300], "latitude"] = table.latitude.round(3)
    table.loc[77, "latitude"] += 0.01
    assert findings(audit(table)).odd_feature.to_dict() == {77: "latitude"}


def test_a_zero_is_no_rounding_of_a_small_number():
    table = addresses()
    table["rate"] = (table.zip % 7 + 1) / 2000
    table.loc[5, "rate"] = 0
    assert findings(audit(table)).odd_feature.to_dict() == {5: "rate"}


def test_a_change_over_time_breaks_no_rule():
    random = np.random.default_rng(0)
    person, year = np.divmod(np.arange(1000), 10)
    moved = (year == 9) & (person % 3 == 0)
    towns = np.array(made_up_names(101, random))
    table = pd.DataFrame({"person_id": person, "town": towns[person + moved]})
    assert findings(audit(table)).empty


def test_gaps_where_a_whole_part_of_the_record_is_absent_break_no_rule():
    table = addresses()
    table.loc[::9, ["town", "bill"]] = None
    assert findings(audit(table)).empty
    table.loc[1, "town"] = None
    assert findings(audit(table)).odd_feature.to_dict() == {1: "town"}
