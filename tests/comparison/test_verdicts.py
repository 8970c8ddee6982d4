"""What a pipeline does to a table, and whether the verdict says so."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from critickit import DataWarning, compare
from critickit.data.statements import Kind
from tests.comparison.helpers import changed, examined, figures, quietly, text
from tests.selection.helpers import normals

ROWS = 400
SAME = "The two sets do not differ by more than chance would make them."


def orders(seed):
    random = np.random.default_rng(seed)
    words = np.array(
        ["red", "blue", "small", "lamp", "chair", "oak", "desk", "with", "two", "legs"]
    )
    seconds = 86_400 * random.integers(300, size=ROWS) + random.normal(13, 2, ROWS) * 3600
    return pd.DataFrame(
        {
            "price": random.lognormal(3, 0.5, ROWS).round(2),
            "height": random.normal(170, 10, ROWS),
            "delay": random.exponential(10, ROWS).round() - 6,
            "paid": random.choice(["cash", "card"], ROWS),
            "note": [" ".join(random.choice(words, random.integers(4, 9))) for _ in range(ROWS)],
            "when": pd.to_datetime(seconds.round(), unit="s"),
        }
    )


BEFORE, AFTER = orders(0), orders(1)


def first(count, value):
    return lambda column: column.mask(np.arange(ROWS) < count, value)


def broken(name, change, **options):
    columns = list(dict.fromkeys([name, "height", "paid"]))
    after = AFTER[columns].assign(**{name: change(AFTER[name])})
    return examined(BEFORE[columns], after, **options)


def test_every_kind_of_column_appears_and_like_sets_have_no_size():
    result = compare(BEFORE, AFTER)
    assert set(result.feature.values) == set(BEFORE)
    assert (result.verdict, result["size"]) == (SAME, 0)


@pytest.mark.parametrize(
    ("name", "change", "kind", "about"),
    [
        ("price", lambda x: 100 * x, Kind.CONVERTED, "100 times as large"),
        ("price", lambda x: x / 1000, Kind.CONVERTED, "1,000 times smaller"),
        ("price", lambda x: -x, Kind.CONVERTED, "as large but of the opposite sign"),
        ("delay", lambda x: 60 * x, Kind.CONVERTED, "60 times as large"),
        ("height", lambda x: x / 2.54, Kind.CONVERTED, "2.54 times smaller"),
        ("height", lambda x: x + 1000, Kind.CONVERTED, "1000 higher"),
        ("height", lambda x: 3 * x + 1000, Kind.CONVERTED, "3 times as large, plus 1000"),
        ("height", lambda x: x * np.nan, Kind.ONLY_VALUES, "before"),
        ("price", lambda x: ["low"] * ROWS, Kind.RETYPED, "text such as 'low'"),
        ("when", lambda x: x.astype("int64"), Kind.RETYPED, "numbers"),
        ("paid", lambda x: [f"x{n:x}" for n in range(ROWS)], Kind.LOST_CLASSES, "2 values"),
        ("note", lambda x: x.str.upper(), Kind.RESHAPED, "'TWO BLUE"),
        ("note", lambda x: x.str.replace("e", "Ã©"), Kind.RESHAPED, "'two bluÃ©"),
    ],
)
def test_a_column_that_changed_as_a_whole_leads_the_verdict(name, change, kind, about):
    result, statements = broken(name, change)
    said = statements[name][0]
    assert (said.kind, said.about[0][: len(about)]) == (kind, about)
    assert result.verdict.startswith(f"{name!r} {said.predicate(dated=True)}")
    assert (changed(result), result.p_value) == ([name], 0.005)
    assert result["size"] == result.effect[0] > 0.4
    assert f"{result['size'].item():.0%} of their rows" in result.verdict


@pytest.mark.parametrize(
    ("name", "change", "kind", "values"),
    [
        ("price", lambda x: first(10, 1000 * x)(x), Kind.LONGER_TAIL, [10 / ROWS]),
        ("height", lambda x: first(10, x / 100)(x), Kind.LONGER_TAIL, [10 / ROWS]),
        ("height", first(10, -999), Kind.STRAYS, [10 / ROWS, 0]),
        ("height", first(20, 170.5), Kind.SHARE, [20 / ROWS, 0]),
        ("height", first(10, np.inf), Kind.STRAYS, [10 / ROWS, 0]),
        ("height", lambda x: first(10, "?")(x.astype(object)), Kind.STRAYS, [10 / ROWS, 0]),
        ("height", lambda x: x.clip(upper=182), Kind.CLIPPED, [(AFTER.height > 182).mean(), 0]),
        ("height", lambda x: x.round(-1), Kind.ROUNDED, []),
        ("height", lambda x: 2 * x - 170, Kind.WIDER, [2 * AFTER.height.quantile(0.25) - 170]),
        ("height", lambda x: x / 2 + 85, Kind.NARROWER, [AFTER.height.quantile(0.25) / 2 + 85]),
        ("price", lambda x: 2 * x - x.mean(), Kind.WIDER, []),
        ("delay", lambda x: x.where(x < 4, 4 * x), Kind.LONGER_TAIL, [68, 19]),
        ("paid", first(16, "app"), Kind.NEW_CLASSES, [1, 16 / ROWS]),
        (
            "paid",
            lambda x: x.replace("cash", "Cash "),
            Kind.RESPELT,
            [AFTER.paid.eq("cash").mean(), 0],
        ),
        ("note", first(20, "see above"), Kind.SHARE, [20 / ROWS, 0]),
        ("note", first(40, None), Kind.SHARE, [40 / ROWS, 0]),
        ("note", lambda x: x.str[:30], Kind.CUT, [30, BEFORE.note.str.len().max()]),
        ("when", lambda x: x.dt.normalize(), Kind.NO_TIMES, []),
    ],
)
def test_a_change_is_of_the_kind_that_fits(name, change, kind, values):
    result, statements = broken(name, change)
    said = next(each for each in statements[name] if each.kind is kind)
    assert changed(result) == [name]
    assert figures(said)[1][: len(values)] == pytest.approx(values)
    assert result.verdict.startswith(f"{name!r} {said.predicate(dated=True)}")
    assert result["size"] > 0


@pytest.mark.parametrize(("hours", "about"), [(-5, "5 h earlier"), (11, "11 h later")])
def test_another_time_zone_is_an_offset_in_the_time_of_day(hours, about):
    _, statements = broken("when", lambda x: x + pd.Timedelta(hours=hours))
    (said,) = statements["when"]
    assert (said.kind, said.about, said.own[0].aspect) == (Kind.CONVERTED, (about,), "time of day")


def test_a_median_that_leaves_out_a_flood_of_zeros_says_so():
    result, statements = broken("price", lambda x: first(160, 0)(1.5 * x))
    zeros, rest = statements["price"]
    assert figures(zeros) == (Kind.SHARE, [0.4, 0])
    assert (rest.kind, rest.apart_from) == (Kind.HIGHER, "0")
    assert rest.own[0].value == pytest.approx(1.5 * AFTER.price[160:].median())
    assert rest.predicate() in result.verdict


def test_a_column_that_only_repeats_another_is_not_told_twice():
    before, after = (f[["height"]].assign(inches=f.height / 2.54) for f in (BEFORE, AFTER))
    result = quietly(before, after * 1.03)
    assert set(changed(result)) == {"height", "inches"}
    assert result.verdict.count("median") == 1


def test_a_fraction_of_a_per_cent_stays_out_of_the_verdict(small_kernel):
    random = np.random.default_rng(0)
    before, after = (
        {"x": random.normal(mean, size=2500), "kind": np.where(np.arange(2500) < new, "new", "old")}
        for mean, new in ((0, 0), (0.3, 20))
    )
    result = quietly(before, after)
    assert changed(result) == ["x", "kind"]
    assert "new" in text(result, "kind")
    assert "new" not in result.verdict


def test_where_only_whole_rows_differ_it_points_to_the_examples():
    x, y = normals(1200, 2).reshape(2, 600, 2)
    y[:, 1] = np.sort(y[:, 1])[np.abs(y[:, 0]).argsort().argsort()]
    result = quietly(x, y)
    assert (result.p_value, changed(result)) == (0.005, [])
    assert "examples" in result.verdict


@pytest.mark.parametrize("seed", range(3))
def test_a_few_changed_rows_get_a_small_size(seed, small_kernel):
    before, after = normals(2000, 1, seed).reshape(2, -1)
    after[:15] += 50
    assert 0.005 < quietly(before, after)["size"] <= 0.015


def test_distinct_names_alone_are_no_change():
    before, after = ({"name": [f"person {n}" for n in range(k, k + 200)]} for k in (0, 200))
    assert compare(before, after).verdict == SAME


def test_a_fault_comes_first_and_the_split_last():
    after = AFTER.assign(month=12, price=100 * AFTER.price, height=AFTER.height + 5)
    verdict = quietly(BEFORE.assign(month=1), after).verdict
    places = [verdict.index(each) for each in ("'price'", "'height'", "'month'")]
    assert places == sorted(places)


def test_swapped_columns_are_not_called_units():
    swap = {"price": "height", "height": "price"}
    result, statements = examined(BEFORE, AFTER.rename(columns=swap))
    for name, other in swap.items():
        assert [(s.kind, s.about) for s in statements[name]] == [(Kind.SWAPPED, (repr(other),))]
    assert result.verdict.count("'price'") == 1


@pytest.mark.parametrize("share", [lambda x: x > 165, lambda x: x / 250])
def test_a_column_and_its_complement_are_not_called_swapped(share):
    before, after = (
        pd.DataFrame({"yes": 1.0 * x, "no": 1.0 - x})
        for x in (share(BEFORE.height), 1 - share(AFTER.height))
    )
    result, statements = examined(before, after)
    assert len(changed(result)) == 2
    assert Kind.SWAPPED not in [said.kind for each in statements.values() for said in each]


def test_a_cut_by_a_count_is_a_shift_and_no_cap():
    goals = np.random.default_rng(0).poisson(2, 1000)
    low, high = goals[goals < 4], goals[goals >= 4]
    (said,) = examined({"goals": low}, {"goals": high})[1]["goals"]
    assert figures(said) == (Kind.HIGHER, [np.median(high), np.median(low)])


def test_shared_rows_are_not_called_equal_in_a_column_that_tells_them_apart():
    with pytest.warns(DataWarning, match="also occur in before, apart from their 'copy':"):
        compare(BEFORE.assign(copy=1), pd.concat([AFTER, BEFORE[:100]]).assign(copy=2))


def test_too_few_far_values_to_prove_a_change_are_still_told():
    result, statements = broken("height", first(2, 170_000))
    (said,) = statements["height"]
    assert (changed(result), figures(said)) == ([], (Kind.ONLY_FAR, [2, 170_000]))
    assert said.predicate() in result.verdict


def test_duplicated_rows_are_a_change():
    result = quietly(BEFORE, pd.concat([AFTER, AFTER[:40]]))
    assert result.verdict.startswith("More rows are duplicates now (9%, was 0%). ")


@pytest.mark.parametrize(
    "copy",
    [
        lambda x: x.astype("float32"),
        lambda x: x.astype("float32").astype(float),
        lambda x: x.astype("float16"),
        lambda x: x.astype("float32").astype("category"),
        lambda x: (10 * x).round() * 0.1,
    ],
)
def test_equal_values_at_another_precision_are_no_change(copy):
    levels = np.random.default_rng(0).choice([0.1, 0.2, 0.3], (300, 2))
    before = pd.DataFrame(levels).assign(constant=0.7)
    assert compare(before, copy(before)).verdict == SAME
    assert compare(before.to_numpy(), copy(before).to_numpy()).verdict == SAME


def test_large_whole_numbers_keep_their_digits():
    stamps = 1.7e15 + np.arange(200) % 50
    assert changed(quietly({"t": stamps}, {"t": stamps + 30})) == ["t"]


@pytest.mark.parametrize("removed", [3, 20])
def test_the_size_is_at_most_the_share_that_was_removed(removed):
    for rows in (BEFORE, BEFORE.sort_values("height")):
        result = quietly(BEFORE, rows[removed:])
        assert result["size"] <= removed / ROWS + 1e-12
    assert removed < 10 or changed(result) == ["height"]


def test_a_few_edits_are_not_hidden_by_the_rows_that_stayed():
    result = quietly(BEFORE, BEFORE.assign(height=BEFORE.height + 30 * (BEFORE.index < 12)))
    assert changed(result) == ["height"]
    assert 0 < result["size"] <= 12 / ROWS + 1e-12
    assert quietly(BEFORE, BEFORE[2:]).verdict.endswith(
        "398 rows in common, with 2 only in before."
    )


def test_a_missing_digit_is_found():
    images, digits = load_digits(return_X_y=True)
    one, other = np.array_split(np.random.default_rng(0).permutation(len(digits)), 2)
    assert quietly(images[one], images[other[digits[other] != 8]]).p_value <= 0.05


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (np.arange(ROWS) // 2, "more repeats"),
        (np.where(np.arange(ROWS) < 40, np.nan, np.arange(ROWS)), "more often missing"),
    ],
)
def test_an_id_appears_only_for_its_gaps_and_repeats(ids, expected):
    result = compare(BEFORE[["height"]].assign(id=range(ROWS)), AFTER[["height"]].assign(id=ids))
    assert text(result, "id").startswith(expected)


def test_an_id_of_another_type_and_row_numbers_are_left_out_with_a_note():
    before = BEFORE[["height"]].assign(id=range(ROWS), rownames=range(ROWS))
    after = AFTER[["height"]].assign(id=[f"c{n}" for n in range(ROWS)], rownames=range(ROWS))
    result = compare(before, after)
    assert (result.warnings, result.verdict, list(result.feature.values)) == ("", SAME, ["height"])
    assert "'id', an ID whose type differs" in result.notes
    assert "'rownames'" in result.notes


def test_a_named_column_may_have_gone_empty():
    result = quietly(BEFORE, AFTER.assign(price=None), features=["price"])
    assert text(result, "price") == "values only in before"


def test_a_lone_value_in_a_sparse_column_is_no_change():
    before = BEFORE[["height"]].assign(rare=np.where(BEFORE.index == 0, 1, np.nan))
    assert compare(before, AFTER[["height"]].assign(rare=np.nan)).verdict == SAME


def test_words_on_one_side_do_not_change_the_type_of_text():
    grades = [["1", "2"] * 20 + ["K"] * 4 + ["1", "2"] * 20, ["1", "2"] * 42]
    assert compare(*({"grade": each} for each in grades)).verdict == SAME


def test_times_of_day_count_as_numbers():
    before, after = (
        {"at": (f.when + pd.Timedelta(hours=h)).dt.time} for f, h in [(BEFORE, 0), (AFTER, 1)]
    )
    assert text(compare(before, after), "at").startswith("later: median 1")


def test_names_replace_before_and_after():
    result, _ = broken("price", lambda x: first(40, np.nan)(x), names=("train", "test"))
    assert "is more often missing in test (10%, against 0% in train)." in result.verdict
    assert set(result.source.values) == {"before", "after"}
    with pytest.raises(ValueError, match="test has 1 row"):
        compare(BEFORE, AFTER[:1], names=("train", "test"))


def visits(seed, *, divided=False):
    """Thirty patients, whose ten visits each are much alike."""
    patients = np.repeat(np.random.default_rng(seed).permutation(30), 10)
    frame = pd.DataFrame(normals(30, 2, seed)[patients] + normals(300, 2, seed + 99) / 3)
    first_set = np.arange(300) % 10 < 5 if divided else np.arange(300) < 150
    return [frame.assign(patient=patients)[rows] for rows in (first_set, ~first_set)]


def test_whole_groups_keep_false_alarms_rare():
    found = [compare(*visits(n), groups="patient", permutations=19, seed=n) for n in range(20)]
    assert sum(each.p_value <= 0.05 for each in found) <= 3
    assert "patient" not in found[0].feature
    assert compare(*visits(0), permutations=19).p_value == found[0].p_value
    plain = (each.drop(columns="patient") for each in visits(0))
    assert compare(*plain, time=False).p_value <= 0.05


@pytest.mark.parametrize("divided", [False, True])
def test_groups_may_be_values_and_a_change_is_still_found(divided):
    before, after = visits(0, divided=divided)
    after[0] += 0.4 if divided else 2
    named = compare(before, after, groups="patient")
    values = compare(before[[0, 1]], after[[0, 1]], groups=[*before.patient, *after.patient])
    assert changed(named) == changed(values) == [0]
    assert named.p_value == values.p_value <= 0.05


def test_too_few_groups_prove_no_likeness():
    with pytest.warns(DataWarning, match="has only 1 group,"):
        result = compare(BEFORE.assign(day=1), AFTER.assign(day=2), groups="day")
    assert result.verdict == "The two sets have too few groups to tell whether they differ."
