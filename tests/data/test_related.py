"""Finding the rows that belong together, and splitting and permuting them."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import sparse
from scipy.signal import lfilter

from critickit.core.counts import count_within
from critickit.core.related import BlockPermutation, Related, split
from critickit.core.window import Window
from critickit.data.reading import read
from critickit.data.related import find_related
from critickit.report import Report


def found(data, features=None, *, asked=(), lagged=False, **roles):
    return find_related(read(data, roles, features), Report(), asked=asked, lagged=lagged)


def noise(rows, columns="ab", seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, len(columns)))
    return pd.DataFrame(values, columns=list(columns))


def panel(series=3, steps=40):
    days = pd.date_range("2021-03-01", periods=steps)
    return noise(series * steps).assign(
        site=np.repeat([f"s{n}" for n in range(series)], steps), day=np.tile(days, series)
    )


def test_independent_rows_have_nothing():
    assert not found(noise(300).assign(kind=np.arange(300) % 3, id=range(300))).related


@pytest.mark.parametrize("name", ["customer_id", "customerID", "Patient", "user no"])
def test_a_key_is_a_group_only_with_many_values(name):
    many, few = (noise(300).assign(**{name: np.arange(300) % count}) for count in (60, 20))
    assert found(many).related.groups.tolist() == (np.arange(300) % 60).tolist()
    assert found(many.set_index([name, "a"])).related.series.max() == 59
    assert not found(few).related
    assert not found(many, asked=[name]).related
    assert not found(many, groups=False).related
    assert found(few, groups=name).related.series.max() == 19


def test_of_two_keys_the_one_whose_rows_are_alike_is_taken():
    table = noise(600).assign(product_id=np.arange(600) % 61, customer_id=np.arange(600) // 10)
    table["a"] += noise(60).a.to_numpy().repeat(10)
    assert found(table).group_names == ("customer_id",)


def test_what_features_leaves_out_is_found_and_never_named():
    relations = found(noise(300).assign(patient_id=np.arange(300) % 60), ["a", "b"])
    assert relations.related.series.max() == 59
    assert "patient_id" not in " ".join(relations.notes())


@pytest.mark.parametrize("index", [[], ["day"], ["site", "day"], ["day", "site"]])
def test_a_panel_is_found_in_columns_or_in_the_index(index):
    table = panel().sample(frac=1, random_state=0)
    relations = found(table.set_index(index) if index else table)
    assert relations.names == ("site", "day")
    assert relations.related.times.tolist() == (table.day - table.day.min()).dt.days.tolist()
    assert not relations.related.by_group
    assert not relations.without(["day"]).related


def test_dates_of_birth_that_two_classes_seldom_share_are_no_panel():
    days = pd.Timestamp("1950") + pd.to_timedelta(np.r_[0, np.arange(99) * 37], "D")
    assert not found(noise(100).assign(born=days, alive=np.arange(100) % 2 > 0)).related


def test_a_panel_may_count_in_decimal_years():
    table = panel().drop(columns="day").assign(date=(2000 + np.arange(120) % 40 / 12).round(3))
    assert found(table).related.times.tolist() == list(range(40)) * 3


def test_a_customers_yes_and_no_are_frequencies_and_no_copies():
    table = noise(100).loc[np.arange(1000) % 100].assign(b=noise(1000).a.to_numpy() > 0.5)
    assert found(table.assign(customer_id=table.index)).related.copies is None


def test_the_months_of_a_year_are_no_series():
    months = noise(120).assign(year=1990 + np.arange(120) // 12, month=np.arange(120) % 12)
    assert not found(months).related


@pytest.mark.parametrize(
    ("step", "formats"),
    [
        ("MS", {"Year": "%Y", "Month": "%B"}),
        ("QS", {"sale_yr": "%y", "sale_month": "%m"}),
        ("W-MON", {"year": "%G", "week": "%V"}),
        ("D", {"month": "%b", "day": "%d"}),
        ("h", {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H"}),
    ],
)
def test_a_time_in_several_columns_is_put_together(step, formats):
    kept = np.delete(np.arange(80), [3, 40])
    dates = pd.date_range("2004-06-07", periods=80, freq=step)[kept]
    table = noise(78).cumsum().assign(**{name: dates.strftime(f) for name, f in formats.items()})
    relations = found(table[::-1])
    assert relations.time_names == tuple(formats)
    assert relations.related.times.tolist() == kept[::-1].tolist()
    assert not found(table, asked=list(formats)[:1]).related
    assert next(iter(formats)) not in " ".join(found(table, ["a", "b"]).notes())
    sites = pd.concat([table.assign(site=name) for name in "pqr"], ignore_index=True)
    assert found(sites.assign(b=noise(234).b)).names == ("site", *formats)


def test_days_that_repeat_leave_a_lag_to_the_order_of_the_rows():
    table = noise(96).assign(month=5, day=1 + np.arange(96) // 24)
    assert not found(table, lagged=True).related


def test_a_lone_column_of_dates_is_the_time_for_a_lag_or_a_memory():
    table = panel(1).drop(columns="site")
    assert not found(table).related
    assert found(table, lagged=True).time_names == ("day",)
    walk = table.assign(a=table.a.abs().cumsum()).sample(frac=1, random_state=0)
    assert found(walk).time_names == ("day",)
    decimal = walk.drop(columns="day").assign(time=(1990 + walk.index / 12).round(3))
    assert found(decimal).related.times.tolist() == walk.index.tolist()
    assert not found(walk.assign(day=walk.day + pd.to_timedelta(walk.b, "D"))).related
    assert not found(table.set_index("day"), time=False).related
    along = xr.Dataset({"a": ("row", table.a)}, {"when": ("row", table.day)})
    assert found(along).related.times.tolist() == list(range(40))


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2021-01-01", periods=90, freq=step, tz=zone)
        for step in ("h", "D", "B", "W", "MS", "ME", "QS", "YS")
        for zone in (None, "Europe/Oslo")
    ]
    + [pd.period_range("2020-01", periods=90, freq="M"), pd.to_timedelta(range(90), "ms")],
)
def test_a_clock_counts_absent_steps(index):
    kept = np.delete(np.arange(90), [3, 17, 18, 60])
    related = found(noise(90).set_axis(index).iloc[kept]).related
    assert related.clocked
    assert related.times.tolist() == kept.tolist()


def test_uneven_events_go_by_their_order():
    seconds = np.random.default_rng(0).exponential(size=80).cumsum()
    related = found(noise(80).set_axis(pd.to_timedelta(seconds[::-1], "s"))).related
    assert not related.clocked
    assert related.steps.tolist() == list(range(80))[::-1]


def test_a_time_of_words_is_refused():
    with pytest.raises(ValueError, match="time must hold dates, durations or numbers"):
        found(panel(), time="site")


def test_copies_are_found_whatever_their_ids_and_batches():
    once = noise(200, "abc").round(2)
    twice = pd.concat([once.assign(batch=1), once.assign(batch=2)]).assign(id=range(400))
    assert found(twice).related.originals.tolist() == list(range(200))
    drawn = once.assign(c=once.c > 0).sample(frac=1, replace=True, random_state=0)
    assert len(found(drawn).related.originals) == drawn.index.nunique()
    assert not found(twice, groups=False).related


def test_a_stacked_survey_keeps_its_own_repeats():
    ratings = (noise(500) * 1.5).round().clip(-2, 2)
    assert not found(ratings).related
    assert found(pd.concat([ratings, ratings])).related.originals.tolist() == list(range(500))


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_copies_are_found_among_wide_rows(kind):
    once = np.random.default_rng(0).poisson(0.3, size=(100, 200))
    rows = np.r_[:100, :30]
    assert found(kind(once[rows])).related.copies.tolist() == rows.tolist()


@pytest.mark.parametrize(
    "make",
    [
        lambda table: table.round(1),
        lambda table: table > 1.5,
        lambda table: table.mul(table.a > 0, axis=0),
        lambda table: pd.DataFrame({"c": table.a.round(1), "f": table.a.round(1) * 1.8}),
    ],
)
@pytest.mark.parametrize("columns", ["ab", "abcdefghijkl"])
def test_chance_repeats_are_no_copies(make, columns):
    assert not found(make(noise(2000, columns))).related


@pytest.mark.parametrize("others", [1, 2, 3])
def test_classes_that_go_together_are_no_copies(others):
    random = np.random.default_rng(0)
    home, names = random.integers(50, size=3000), random.permutation(50).astype(str)
    table = pd.DataFrame({"home": np.char.add("c", names[home])})
    for other in range(others):
        table[f"near{other}"] = np.char.add("c", names[(home + random.integers(3, size=3000)) % 50])
    assert not found(table).related
    assert len(found(pd.concat([table, table])).related.originals) == 3000


def test_blocks_are_split_and_permuted_whole():
    random = np.random.default_rng(0)
    blocks = random.permutation(np.repeat(np.arange(40), [3, 8] * 20))
    parts, donors = split(blocks, 2, random), BlockPermutation(blocks).order(random)
    assert np.bincount(parts).tolist() == [110, 110]
    assert sorted(donors) == list(range(220))
    assert np.mean(blocks[donors] == blocks) < 0.2
    for taken in (parts, blocks[donors]):
        assert pd.Series(taken).groupby(blocks).nunique().max() == 1


def test_stretches_of_time_grow_with_the_memory():
    shocks = np.random.default_rng(0).normal(size=3000)
    related = Related(3000, times=np.arange(3000))
    counts = [related.blocks(lfilter([1], [1, -keep], shocks)).max() + 1 for keep in (0, 0.9, 1)]
    assert counts[0] > counts[1] > counts[2] == 12


@pytest.mark.parametrize(("times", "width"), [(3, 0), (40, 0), (100, 4)])
def test_a_window_hides_rows_in_any_order(times, width):
    random = np.random.default_rng(0)
    points, radii = random.normal(size=(400, 2)), random.random((2, 400))
    window = Window(random.integers(times, size=400), width)
    apart = np.abs(points[:, None] - points).max(axis=2)
    visible = np.abs(window.times[:, None] - window.times) > width
    expected = ((apart <= radii[..., None]) & visible).sum(axis=2)
    assert (count_within(points, radii, window) == expected).all()
