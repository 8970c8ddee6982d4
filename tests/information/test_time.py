"""Lags, transfer entropy and serial dependence. An unexpected warning fails."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.signal import lfilter

import critickit as ck
from critickit.core.related import CircularShifts, Related
from critickit.information.estimate import Estimate
from critickit.information.explanation.words import null_method
from critickit.information.inputs import EstimateOptions, Inputs
from critickit.information.series.samples import lagged_samples
from critickit.report import Report
from tests.information.data import drifting, mi, quietly


def coupled(rows=1000, delay=2, strength=1.0, seed=0):
    """A source with no memory, and a target that follows it and its own last value."""
    source, noise = np.random.default_rng(seed).normal(size=(2, rows))
    return source, lfilter([1], [1, -0.5], strength * np.roll(source, delay) + noise)


def test_a_lag_pairs_rows_by_position_and_is_labelled_by_y():
    x, y = coupled()
    table = pd.DataFrame({"x": x, "y": y}, pd.date_range("2020-01-01", periods=1000))
    result = ck.mutual_information("x", "y", data=table, lag=2)
    assert result["mi"] == mi(x[:-2], y[2:])
    assert result.get_index("sample").equals(table.index[2:])
    assert (result.attrs["x"], result.attrs["lag"]) == ("x", 2)


def test_transfer_entropy_is_the_estimate_given_the_past():
    x, y = coupled()
    z = np.random.default_rng(1).normal(size=1000)
    result = ck.transfer_entropy(x, y, lag=2, past=3, given=z)
    assert result["mi"] == mi(x[1:-2], y[3:], given=np.c_[y[2:-1], y[1:-2], y[:-3], z[3:]])


def test_one_way_coupling_is_found_in_its_direction_alone():
    x, y = coupled()
    forward, back = (
        ck.transfer_entropy(*pair, lag=2, permutations=19) for pair in ((x, y), (y, x))
    )
    assert ck.transfer_entropy(*coupled(5000), lag=2)["mi"] == pytest.approx(0.347, abs=0.03)
    assert back["mi"] == pytest.approx(0, abs=0.04)
    assert forward["p_value"] == 0.05 < back["p_value"]


@pytest.mark.parametrize("labelled", ["source", "target", "both"])
def test_transfer_entropy_with_labels(labelled):
    x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    y = np.roll(x, 1) + noise
    x, y = x if labelled == "target" else x > 0, y if labelled == "source" else y > 0
    result = ck.transfer_entropy(x, y, lag=[1, 2], permutations=19, theiler=2, std_error=True)
    assert result["p_value"][0] == 0.05 < result["p_value"][1]


def test_the_past_of_a_discrete_target_is_discrete():
    x, y = np.random.default_rng(0).integers(0, 3, (2, 500))
    assert ck.transfer_entropy(x, y, discrete="both").attrs["estimator"] == "counts"


def test_a_gap_breaks_its_pairs_and_shifts_nothing():
    x, y = coupled(100)
    x[10], y[50] = np.nan, np.nan
    result = ck.transfer_entropy(x, y, lag=[1, 3])
    assert "Dropped 2 of 100 rows" in result.notes
    assert set(range(100)) - set(result["position"].values) == {0, 1, 2, 11, 13, 50, 51}
    rows = result["position"].values
    assert result["mi"].sel(lag=3) == mi(x[rows - 3], y[rows], given=y[rows - 1])
    with pytest.raises(ValueError, match="missing='drop'"):
        ck.transfer_entropy(x, y, missing="raise")


def test_a_scan_is_judged_against_its_highest_null(tmp_path):
    scan = ck.mutual_information(*coupled(400), lag=range(6), k=[3, 5], permutations=19)
    assert scan["mi"].dims == scan["p_value"].dims == ("lag", "k")
    assert (scan["mi"].idxmax("lag") == 2).all()
    highest = scan["null_mi"].max("lag")
    np.testing.assert_allclose(scan["null_high"], highest.quantile(0.975, "permutation"))
    assert (scan["p_value"] == ((scan["mi"] <= highest).sum("permutation") + 1) / 20).all()
    assert (scan["mi"].sel(lag=2) > 2 * scan["null_high"]).all()
    scan.to_netcdf(tmp_path / "scan.nc")
    xr.testing.assert_identical(xr.load_dataset(tmp_path / "scan.nc"), scan)


def test_too_short_a_past_invents_a_cause():
    noise, other = np.random.default_rng(0).normal(size=(2, 1000))
    target = lfilter([1], [1, -0.2, 0.6], noise)
    echo = np.roll(target, 1) + other / 2
    assert ck.transfer_entropy(echo, target, past=1)["mi"] > 0.1
    assert ck.transfer_entropy(echo, target, past=2)["mi"] == pytest.approx(0, abs=0.04)


@pytest.mark.parametrize("both", [False, True])
def test_a_drifting_label_gets_a_window_that_restores_the_test(both):
    rejections = shuffled_rejections = 0
    for seed in range(8):
        x, y = drifting(1000, 0.98, seed=seed)
        pair = x > np.median(x) if both else x, y > np.median(y)
        shuffled = ck.mutual_information(*pair, theiler=0, permutations=19)
        shuffled_rejections += shuffled["p_value"] <= 0.05
        rejections += ck.mutual_information(*pair, permutations=19)["p_value"] <= 0.05
    assert shuffled_rejections >= 4
    assert rejections <= 2


def test_a_wide_window_takes_little_memory():
    time = np.linspace(0, 1, 3000)
    tracemalloc.start()
    quietly(mi, time, time**2, theiler=500)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * 1000 * 8  # one distance for each row and each place in its window


@pytest.mark.parametrize(("memory", "method"), [(0.3, "in 20 blocks"), (0.98, "shifting y")])
def test_a_wide_scan_shuffles_blocks_only_where_the_memory_is_short(memory, method):
    arguments = dict(zip("xy", drifting(300, memory), strict=True))
    options, report = EstimateOptions(permutations=1), Report()
    inputs = Inputs.read(arguments | {"time": False}, None, options, report)
    sample = lagged_samples(inputs, range(20), 0, options, report)[0]
    assert method in null_method(Estimate.of(sample, options))
    assert ("remember too long" in sample.report.attrs()["notes"]) == (memory > 0.9)


def test_the_shifts_form_a_group_with_the_datas_own_order():
    orders = {tuple(CircularShifts(Related(60)).order(number, 19)) for number in range(19)}
    orders.add(tuple(range(60)))
    assert len(orders) == 20
    assert {tuple(np.take(one, other)) for one in orders for other in orders} == orders


def test_a_wide_scan_of_a_short_series_finds_its_lag():
    scan = ck.mutual_information(*coupled(150, 7, strength=2), lag=range(12), permutations=39)
    assert scan["p_value"].sel(lag=7) == 1 / 40


DAYS = pd.date_range("2020-01-01", periods=200)


@pytest.mark.parametrize(
    "dated",
    [
        lambda table: table.set_axis(DAYS),
        lambda table: table.set_axis(DAYS.to_period()),
        lambda table: table.set_axis(DAYS - DAYS[0]),
        lambda table: table.set_axis(DAYS.astype(str)),
        lambda table: table.set_axis(pd.MultiIndex.from_product([["a"], DAYS])),
        lambda table: table.assign(day=DAYS.tz_localize("Asia/Tokyo")),
        lambda table: table.assign(Year=range(1800, 2000)),
    ],
)
def test_dates_from_newest_to_oldest_are_put_in_order(dated):
    table = dated(pd.DataFrame(np.transpose(coupled(200)), columns=["x", "y"]))
    forwards = mi("x", "y", data=table, lag=2)
    assert mi("x", "y", data=table[::-1], lag=2) == pytest.approx(forwards, abs=0.01)
    assert mi("x", "y", data=table[::-1], lag=2, time=False) < forwards / 2


def test_drifting_ratings_get_a_window_though_they_are_counted():
    result = ck.mutual_information(*np.digitize(drifting(500, 0.9, seed=1), [-3, -1, 1, 3]))
    assert result.attrs["estimator"] == "counts"
    assert result.attrs["theiler"] > 3
