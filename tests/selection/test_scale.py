"""Threads, the estimated kernel mean, bounded memory, progress and Dask."""

import tracemalloc

import dask
import dask.array as da
import numpy as np
import pytest
import xarray as xr
from distributed import Client, LocalCluster

import critickit as ck
from critickit.core.means import method_for
from critickit.core.prototypes import Coverage
from critickit.selection import engine
from critickit.steps import snapshot
from tests.selection.helpers import (
    assert_same_bits,
    normals,
    numbers,
    picks_of,
    positions,
    rbf,
    summary,
)


def test_no_bit_depends_on_the_number_of_threads(monkeypatch):
    data, found = normals(9000, 70), []
    for threads in ("1", "3"):
        monkeypatch.setenv("CRITICKIT_THREADS", threads)
        found.append(numbers(summary(data)))
    assert_same_bits(*found)


def test_an_estimated_kernel_mean_says_so_and_reports_its_noise_floor():
    data = normals(600, 2)
    sel = ck.Selection(data, kernel=ck.kernels.RBF(gamma=0.3), subsample=100)
    sample = snapshot(sel).coverage.gram.means.target.rows.values
    assert len(np.unique(sample, axis=0)) == 100
    np.testing.assert_allclose(sel.peek().kernel_mean, rbf(data, sample).mean(axis=1))
    assert sel.peek().gain.notnull().all()

    sel.add_prototypes(20)
    chosen = data[positions(sel.prototypes)]
    mmd2 = rbf(sample, sample).mean() - 2 * rbf(sample, chosen).mean() + rbf(chosen, chosen).mean()
    assert sel.history.mmd2[-1] == pytest.approx(mmd2)
    floor = np.sqrt((1 - rbf(sample, sample).mean()) / 100)
    assert sel.history.attrs["noise_floor"] == pytest.approx(floor)
    assert "100 of the 600 rows" in sel.history.attrs["notes"]
    assert "noise floor" in ck.charts.mmd_curve(sel).to_json()
    with pytest.warns(ck.DataWarning, match="mostly noise"):
        sel.add_criticisms()
    assert "mostly noise" in sel.criticisms.attrs["warnings"]


@pytest.mark.parametrize(
    ("rows", "method"), [(9_999, None), (100_000, "float32"), (100_001, "landmarks")]
)
def test_auto_compares_all_pairs_up_to_100_000_rows(rows, method):
    assert method_for("auto", rows) == method


def test_a_long_history_keeps_few_columns(monkeypatch):
    rows = 20_000
    monkeypatch.setattr(engine, "COVERAGE_BYTES", 10 * 18 * rows)  # as tight as at a million rows
    sel = ck.Selection(normals(rows, 2), subsample=200)
    tracemalloc.start()
    sel.add_prototypes(400)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 40 * 8 * rows


@pytest.mark.parametrize(("width", "most"), [(2, 1), (64, 0)])
def test_a_widget_keeps_every_step_within_one_column_or_none_if_wide(monkeypatch, width, most):
    rows = 500
    for name in ("COVERAGE_BYTES", "JUMPING_BYTES"):  # as tight as at a million rows
        monkeypatch.setattr(engine, name, getattr(engine, name) * rows // 1_000_000)
    widget = ck.SelectionWidget(normals(rows, width))
    widget.selection.add_prototypes(40)
    extend, columns = Coverage.extend, []
    monkeypatch.setattr(Coverage, "extend", lambda *args: columns.extend(args[1]) or extend(*args))
    for step in (15, 30, 7, 22):
        columns.clear()
        widget.step = step
        assert len(columns) <= most


def test_too_many_picks_are_refused_at_once():
    sel = ck.Selection(normals(10_001, 1), subsample=10)
    with pytest.raises(ValueError, match="limit of 10,000 prototypes"):
        sel.add_prototypes(10_001)
    assert sel.step == 0


@pytest.fixture(scope="module")
def cluster():
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **settings) as local, Client(local) as client:
        yield client


@pytest.mark.filterwarnings("ignore::critickit.DataWarning")
@pytest.mark.parametrize(
    "options",
    [{"scale": "std", "labels": np.arange(900) % 2, "class_local": True}, {"subsample": 400}],
)
def test_dask_gives_the_same_picks_on_a_real_cluster(cluster, options, tmp_path):
    data = normals(900, 5)
    data[17, 2] = np.nan
    lazy = xr.DataArray(da.from_array(data, chunks=((1, 500, 99, 300), (2, 3))))
    in_memory, on_cluster = summary(data, 3, 2, **options), summary(lazy, 3, 2, **options)
    assert picks_of(on_cluster) == picks_of(in_memory)
    xr.testing.assert_allclose(on_cluster.assign(), in_memory.assign())
    xr.testing.assert_allclose(on_cluster.assign(lazy), in_memory.assign(data))
    assert isinstance(on_cluster._engine.features.values, da.Array)
    done = cluster.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(done) == 2
    assert all(done.values())

    on_cluster.save(tmp_path / "work.json")
    loaded = ck.Selection.load(tmp_path / "work.json", data, labels=options.get("labels"))
    assert picks_of(loaded) == picks_of(in_memory)


def test_a_dask_array_is_never_loaded_whole():
    lazy = da.random.default_rng(0).normal(size=(60_000, 256), chunks=(2000, 256))
    with dask.config.set(scheduler="synchronous"):
        tracemalloc.start()
        ck.Selection(lazy, subsample=50).add_prototypes(1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < lazy.nbytes / 2
