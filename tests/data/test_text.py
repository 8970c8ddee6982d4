"""A column of text gives what the same column would if it were parsed."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import critickit as ck
from critickit.data import topics
from critickit.data.joining import join
from critickit.data.reading import read as read_table
from critickit.data.words import words_in
from tests.data.helpers import matrix, normals, only_doubt, read
from tests.selection.helpers import positions

N = np.arange(150)
PLAIN = normals(150)
DAYS = pd.Timestamp("2020-01-01") + pd.to_timedelta(N * N % 701, "D")
MOMENTS = DAYS + pd.to_timedelta(N * 37, "min")
EASTERN = MOMENTS.tz_localize("UTC").tz_convert("America/New_York")
MONTHS = DAYS.to_period("M").to_timestamp()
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
SPANS = pd.to_timedelta(N * 37, "min")
ORDINALS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
FORMAT_3 = Path(__file__).parents[1] / "selection/format-3.json"


@pytest.mark.parametrize(
    ("texts", "parsed"),
    [
        *[(DAYS.strftime(f), DAYS) for f in ("%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%b %d, %Y")],
        *[(DAYS.strftime(f), DAYS) for f in ("%m/%d/%y", "%d/%m/%y", "%y/%m/%d", "%d-%b-%y")],
        *[(DAYS.strftime(f), DAYS) for f in ("%d %B %Y", "%B %d, %Y", "%a, %d %b %Y", "%Y/%m/%d")],
        *[(DAYS.strftime(f), DAYS) for f in ("%d%b%Y", "%b. %d, %Y", "%Y-%b-%d", "%A %d %B, %Y")],
        *[(DAYS.strftime(f), DAYS) for f in ("%Y年%m月%d日", "%d. %m. %Y", "%a %d/%m/%Y")],
        ([f"{d:%B} {d.day}{ORDINALS.get(d.day, 'th')}, {d.year}" for d in DAYS], DAYS),
        *[(MONTHS.strftime(f), MONTHS) for f in ("%B, %Y", "%Y/%m", "%YM%m", "%m-%Y")],
        (DAYS.to_period("Q").strftime("Q%q %Y"), DAYS.to_period("Q").to_timestamp()),
        ([each.ctime() for each in MOMENTS], MOMENTS),
        *[(MOMENTS.strftime(f), MOMENTS) for f in ("%d%b%Y:%H:%M:%S", "%b %d, %Y at %I:%M %p")],
        (MONTHS.strftime("%b-%y"), MONTHS),
        (DAYS.strftime("%m.%d.%Y"), DAYS),
        *[(MONTHS.strftime(f), MONTHS) for f in ("%d/%m/%Y", "%m/%d/%Y")],
        (["".join(chr(ord(c) + 0xFEE0) for c in str(x)) for x in AMOUNTS], AMOUNTS),
        (DAYS.strftime("%Y%m%d").astype(int), DAYS),
        *[(EASTERN.strftime(f), EASTERN) for f in ("%Y-%m-%d %H:%M %Z", "%a %b %d %T %Z %Y")],
        (SPANS.astype(str), SPANS),
        ([f"{m // 60}:{m % 60:02}:00" for m in SPANS // pd.Timedelta("1min")], SPANS),
        *[([f.format(x) for x in AMOUNTS], AMOUNTS) for f in ("₱{:,}", "MXN {}", "${}/mo")],
        ([f"R {abs(x):,.2f}" for x in AMOUNTS], np.abs(AMOUNTS)),
        ([f"CHF {x:,}".replace(",", "’") for x in AMOUNTS], AMOUNTS),
        ([f"{x:,} sq ft" for x in AMOUNTS], AMOUNTS),
        ([f"€{n / 10}M" if n > 9 else f"€{n}00K" for n in N + 1], (N + 1) * 1e5),
        (np.where(N % 3, DAYS.strftime("%Y-%m-%d"), DAYS.strftime("%d %b %Y")), DAYS),
        *[(MONTHS.strftime(f), MONTHS) for f in ("%b %Y", "%B %Y", "%Y-%m", "%m/%Y", "%Y %b")],
        (DAYS.to_period("Q").strftime("%Y Q%q"), DAYS.to_period("Q").to_timestamp()),
        (MOMENTS.strftime("%m/%d/%Y %I:%M:%S %p"), MOMENTS),
        ([f"{each.month}/{each.day}/{each:%y} {each.hour}:{each:%M}" for each in MOMENTS], MOMENTS),
        (MOMENTS.strftime("%d/%m/%Y %H:%M"), MOMENTS),
        (MOMENTS.tz_localize("Japan").astype(str), MOMENTS.tz_localize("Japan")),
        (MOMENTS.strftime("%I:%M %p"), MOMENTS.hour * 3600 + MOMENTS.minute * 60),
        (MOMENTS.time, MOMENTS.hour * 3600 + MOMENTS.minute * 60),
        *[([f.format(x) for x in AMOUNTS], AMOUNTS) for f in ("{:,}", "${:,}", "{} kg", "{}%")],
        ([f"{x} EUR".replace(".", ",") for x in AMOUNTS], AMOUNTS),
        ([f"${x}" if n % 7 == 0 else str(x) for n, x in enumerate(AMOUNTS)], AMOUNTS),
        ([f"{x:,}" if n == 149 else str(x) for n, x in enumerate(AMOUNTS)], AMOUNTS),
        ([f"{x} {'KG' if x < 0 else 'kg'}" for x in AMOUNTS], AMOUNTS),
        ([" true", "FALSE", "True"] * 50, [True, False, True] * 50),
    ],
)
def test_text_gives_the_matrix_of_its_parsed_column(texts, parsed):
    features = read(PLAIN.assign(c=np.asarray(texts)))
    assert_array_equal(features.values, matrix(PLAIN.assign(c=parsed)))
    assert features.report.notes[0].startswith("Read 'c' as")
    assert not features.report.doubts


def values_of(cells, name="c"):
    column = read_table({name: cells}).column(name)
    return [f"{each:g}" if column.kind == "number" else column.text(each) for each in column.values]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["2.657 €", "680 €", "12.400 €"], ["2657", "680", "12400"]),
        (["2.657 kg", "3 kg", "12.400 kg"], ["2.657", "3", "12.4"]),
        (["0,680 kg", "1,250 kg"], ["0.68", "1.25"]),
        (["$2,657", "$3"], ["2657", "3"]),
        (["1.234,5", "7,25"], ["1234.5", "7.25"]),
        (["1", "2", "3", "4", "1OT"] * 3, ["1", "2", "3", "4", "1OT"] * 3),
        (["none", "10 mg", "20 mg"] * 3, ["none", "10 mg", "20 mg"] * 3),
    ],
)
def test_the_other_cells_tell_a_mark_for_thousands_from_a_decimal_one(cells, values):
    assert values_of(cells) == values


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.250 kg", "680 g", "2 KG", "1 lb"], ["1.25", "0.68", "2", "0.453592"]),
        (["5 mW", "7 mW", "2 MW"], ["5", "7", "2e+09"]),
        (["2 years", "6 months", "1 year"], ["2", "0.5", "1"]),
        (["500ml", "1,5l", "330ml"], ["500", "1500", "330"]),
    ],
)
def test_units_of_one_dimension_are_converted_to_the_commonest(cells, values):
    assert values_of(cells) == values


@pytest.mark.parametrize("units", [("ml", "g"), ("USD", "EUR"), ("MB/s", "Mb/s"), ("MBps", "Mbps")])
@pytest.mark.parametrize("distinct", [6, 150])
def test_units_that_no_factor_converts_are_never_taken_for_one(units, distinct):
    table = PLAIN.assign(c=[f"{n // 2 % distinct + 1} {units[n % 2]}" for n in N])
    assert len(set(values_of(table.c)[:2])) == 2
    assert f"different units ({units[0]!r}, {units[1]!r})" in only_doubt(table, "units").text


@pytest.mark.parametrize(
    "years",
    [range(1931, 2006), range(1950, 1969), range(1995, 2031), [1970, 2021], range(1925, 2020)],
)
def test_a_short_year_takes_the_latest_century_that_keeps_the_column_in_one_run(years):
    assert values_of([f"05/22/{year % 100:02}" for year in years]) == [f"{y}-05-22" for y in years]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("day", DAYS.strftime("%b-%d")),
        ("day", DAYS[:5].strftime("%b-%d")),
        ("count", 20200101 + N),
        ("order_id", 20200101 + N[:30]),
    ],
)
def test_what_only_looks_like_a_date_is_none(name, cells):
    assert read_table({name: cells}).column(name).kind != "date"


def test_dates_as_eight_digits_keep_their_gaps_and_are_read_again_alike(tmp_path):
    table = PLAIN.assign(day=np.where(N == 7, "?", DAYS.strftime("%Y%m%d")))
    assert_array_equal(matrix(table), matrix(PLAIN.assign(day=DAYS.where(N != 7))))
    sel = ck.Selection(table)
    sel.add_prototypes(2)
    assert "'?' in 1 row" in sel.witness.notes
    sel.save(tmp_path / "saved.json")
    again = ck.Selection.load(tmp_path / "saved.json", table)
    for days in (DAYS, DAYS.astype(str), DAYS.strftime("%Y%m%d").astype(int)):
        found = again.assign(PLAIN.assign(day=days)[:7])
        assert_allclose(found.distance, sel.assign().distance[:7], atol=1e-6)


def test_a_second_set_and_new_rows_are_converted_to_the_first_unit():
    kilos, grams = (
        {"c": [f"{size * n} {unit}" for n in N]} for size, unit in [(1, "kg"), (1000, "g")]
    )
    assert_array_equal(join(kilos, grams, ("a", "b"), None, {}).table.column("c").values, [*N, *N])
    sel = ck.Selection(kilos)
    sel.add_prototypes(2)
    assert_allclose(sel.assign(grams).distance, sel.assign().distance, atol=1e-6)


def test_a_format_that_one_date_in_thousands_has_is_read_too():
    days = pd.date_range("2000-01-01", periods=3000)
    cells = days.strftime("%Y-%m-%d").to_list()
    cells[1501] = days[1501].strftime("%d %b %Y")
    typed, parsed = (read(pd.DataFrame({"c": each})).values for each in (cells, days))
    assert np.array_equal(typed, parsed)


def test_a_year_that_may_come_first_gets_a_message_where_nothing_tells():
    table = {"day": ["22/08/19", "21/03/18", "20/11/17"] * 9}
    assert "format='%y/%m/%d'" in only_doubt(table, "date order").text


def test_one_set_settles_the_order_of_the_others_days_and_months():
    early, late = (DAYS[rows].strftime("%d/%m/%Y") for rows in (DAYS.day < 13, DAYS.day > 12))
    (column,) = join({"day": early}, {"day": late}, ("a", "b"), None, {}).table.columns
    assert column.text(column.values[1]) == "2020-01-02"


def test_a_set_whose_text_is_all_blank_has_gaps_and_no_other_type():
    joined = join({"at": MOMENTS.strftime("%H:%M")}, {"at": [" "] * 9}, ("a", "b"), None, {})
    assert (joined.retyped, joined.table.column("at").missing.sum()) == ({}, 9)


@pytest.mark.parametrize(
    "subjects",
    [
        [["किताब", "पानी", "मौसम", "बारिश"], ["सरकार", "चुनाव", "नेता", "संसद"]],
        [["புத்தகம்", "தண்ணீர்", "வானிலை", "மழை"], ["அரசு", "தேர்தல்", "சந்தை", "பள்ளி"]],
        [["หนังสือ", "น้ำดื่ม", "อากาศ", "ฝนตก"], ["รัฐบาล", "เลือกตั้ง", "ตลาด", "โรงเรียน"]],
        [["fire", "bill", "interest", "fire"], ["system", "amount", "call", "back"]],
    ],
    ids=["Hindi", "Tamil", "Thai", "English"],
)
@pytest.mark.parametrize("space", [" ", ""])
def test_prose_is_read_by_whole_words(subjects, space):
    assert words_in(" ".join(subjects[0])) == subjects[0]
    space = space if "หนังสือ" in subjects[0] else " "
    texts = [space.join(np.roll(subjects[n % 2], n // 2)) + f" {n}" for n in N]
    sel = ck.Selection(pd.DataFrame({"text": texts, "one": 1}))
    sel.add_prototypes(2)
    assert (sel.assign().prototype.values % 2 == N % 2).all()


@pytest.mark.parametrize(
    "cells",
    [
        [f"ann.lee{n}@mail.example.org" for n in N],
        [f"Ann Lee <agent{n % 5}@example.org>" for n in N],
        [f"+44 20 7946 {n:04}" for n in N],
        [f"(555) 010-{n:04}" for n in N],
        [f"555-010-{n % 9:04}" for n in N],
    ],
)
def test_addresses_and_phone_numbers_are_used_only_if_named(cells):
    assert read(PLAIN.assign(c=cells)).layout.names == ["a", "b"]
    assert read(PLAIN.assign(c=cells), features=["a", "c"]).layout.names == ["a", "c"]


def test_new_rows_may_write_a_value_in_another_way():
    table = PLAIN.assign(day=DAYS.strftime("%d/%m/%Y"), price=AMOUNTS, paid=["cash", "card"] * 75)
    sel = ck.Selection(table)
    sel.add_prototypes(4)
    new = table.assign(day=DAYS, price=[f"${x:,}" for x in AMOUNTS], paid=table.paid.str.title())
    for rows in (new, new.astype({"day": str})):
        assert_allclose(sel.assign(rows).distance, sel.assign().distance, atol=1e-6)


def test_days_and_months_that_could_be_swapped_name_format():
    early = pd.DataFrame({"day": DAYS[DAYS.day < 13].strftime("%d/%m/%Y")})
    assert "format='%d/%m/%Y'" in only_doubt(early, "date order").text


def test_a_quantity_of_another_dimension_is_a_stray():
    weights = ["3 ml" if n == 70 else f"{n} kg" for n in N]
    doubt = only_doubt(PLAIN.assign(c=weights), "stray")
    assert doubt.positions.tolist() == [70]


def test_many_classes_keep_their_commonest_and_ids_and_names_stay_out():
    names = [f"Ann {chr(65 + n % 26)}{chr(97 + n // 26)} Lee" for n in N]
    table = EVERY_KIND[["shop"]].assign(user_id=[f"u{n}" for n in N], name=names, rownames=N)
    table = table.assign(order_id=N // 2, id_str=[f"o-{n // 2}" for n in N])
    features = read(table)
    assert (features.layout.names, features.values.shape[1]) == (["shop"], 50)
    assert not features.report.doubts


@pytest.mark.parametrize("form", [list, pd.Series, lambda texts: {"text": texts}])
def test_short_texts_give_a_prototype_for_each_topic(form):
    sel = ck.Selection(form(TEXTS))
    sel.add_prototypes(3)
    assert sorted(position % 3 for position in positions(sel.prototypes)) == [0, 1, 2]
    new = sel.assign(form(["a late goal for the coach", "bake it in the oven"]))
    assert (new.prototype.values % 3).tolist() == [0, 2]


def test_an_embedding_stands_for_the_text_beside_it():
    table = {"text": TEXTS, "vector": list(PLAIN.to_numpy())}
    assert read(table).layout.names == ["vector"]


def test_the_format_3_file_opens_whole_whatever_the_svd_gives(monkeypatch):
    saved, fit = json.loads(FORMAT_3.read_text()), topics.Topics.fit
    monkeypatch.setattr(topics.Topics, "fit", lambda texts, *rest: fit(texts[::2], *rest))
    monkeypatch.setattr("critickit.data.schema.CONVERTERS", ())  # nothing is guessed again
    sel = ck.Selection.load(FORMAT_3, EVERY_KIND)
    assert sel.history.position.values.tolist() == [s.get("position", -1) for s in saved["steps"]]
    assert sel.history.mmd2.values.tolist() == [step["mmd2"] for step in saved["steps"]]
    assert_allclose(sel.assign(EVERY_KIND[:9]).distance, sel.assign().distance[:9], atol=1e-6)
    with pytest.raises(ValueError, match="values differ"):
        ck.Selection.load(FORMAT_3, EVERY_KIND.assign(remark=["another one", *TEXTS[1:]]))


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
    selection = ck.Selection(table)
    selection.add_prototypes(2)
    assigned = selection.assign(table[:1].assign(c=None))
    assert assigned.sizes["sample"] == 1
    assert "lack values in 'c'" in assigned.notes


@pytest.mark.parametrize("debit", ["({:,.2f})", "{:.2f}-", "(${:,.2f})", "$({:,.2f})"])
def test_negative_amounts_as_accounts_write_them_are_never_gaps(debit):
    credit = debit.translate(str.maketrans("", "", "()-"))
    table = PLAIN.assign(c=[(debit if each < 0 else credit).format(abs(each)) for each in AMOUNTS])
    assert_allclose(matrix(table), matrix(PLAIN.assign(c=AMOUNTS)))


@pytest.mark.parametrize("separator", [";", "\t"])
def test_lines_that_were_not_split_are_not_taken_for_free_text(separator):
    text = PLAIN.assign(c=[" ".join(SUBJECTS[n % 3]) for n in N]).to_csv(sep=separator)
    with pytest.raises(ValueError, match="wrong separator"):
        read(pd.read_csv(io.StringIO(text)))
