"""The t-SNE plugin. Each fit starts a process, so most tests replace the fit."""

import queue
import subprocess
import sys

import dask.array as da
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import KDTree

import critickit as ck
from critickit.core import processes, progress
from critickit.maps import tsne as embedding
from critickit.maps.pca import pca
from critickit.maps.tsne import tsne

KINDS = np.arange(240) % 12
#: Twelve clusters at the corners of a simplex, which no plane keeps apart.
CLUSTERS = 7 * np.eye(12)[KINDS] + np.random.default_rng(0).normal(size=(240, 12))


def purity(points):
    neighbours = KDTree(points).query(points, 11)[1][:, 1:]
    return (KINDS[neighbours] == KINDS[:, None]).mean()


@pytest.fixture
def fitted(monkeypatch):
    """The rows of each fit, which leaves them at their first two components."""
    fits = []
    monkeypatch.setattr(embedding, "_fit_tsne", lambda rows: fits.append(rows) or rows[:, :2])
    return fits


def test_rows_beyond_the_sample_join_their_clusters_whatever_holds_them(monkeypatch):
    monkeypatch.setattr(embedding, "MOST_EMBEDDED_ROWS", 150)
    points = ck.plugins.get("projection", "tsne")(CLUSTERS)
    assert purity(points) > 0.95 > 0.7 > purity(pca(CLUSTERS))
    assert len(np.unique(points.round(6), axis=0)) == len(points)
    np.testing.assert_allclose(tsne(da.from_array(CLUSTERS, (70, 5))), points, atol=1e-6)


def test_sparse_rows_have_the_same_map(fitted):
    wide = sparse.hstack([sparse.csr_array((240, 10**6)), CLUSTERS]).tocoo()
    np.testing.assert_allclose(tsne(wide), tsne(CLUSTERS), atol=1e-6)


def test_the_sample_holds_the_rows_that_are_asked_for(fitted, monkeypatch):
    monkeypatch.setattr(embedding, "MOST_EMBEDDED_ROWS", 20)
    tsne(CLUSTERS)
    tsne(CLUSTERS, include=range(240))
    assert [len(rows) for rows in fitted] == [20, 240]


def test_equal_rows_are_fitted_once_and_share_a_place(fitted):
    copies = np.r_[np.zeros(500, int), 1:9, 1:9]
    points = tsne(CLUSTERS[copies])
    assert len(fitted[0]) == len(np.unique(points.round(6), axis=0)) == 9
    np.testing.assert_allclose(points[500:508], points[508:], atol=1e-9)


@pytest.mark.parametrize(
    "values",
    [
        CLUSTERS[:1],
        CLUSTERS[:3],
        CLUSTERS[:, :1],
        CLUSTERS[:, [0, 1, 0]],
        np.full((51, 7), 0.1),
        sparse.csr_array((6, 5)),
    ],
)
def test_rows_in_a_plane_are_shown_exactly(fitted, values):
    np.testing.assert_allclose(tsne(values), pca(values), atol=1e-12)
    assert fitted == []


@pytest.mark.parametrize(
    ("values", "words"), [([1.0, 2], "shaped"), (np.empty((0, 3)), "shaped"), ([[np.nan]], "NaN")]
)
def test_what_has_no_map(values, words):
    with pytest.raises(ValueError, match=words):
        tsne(values)


@pytest.fixture
def script(monkeypatch, tmp_path):
    """Puts some code in the place of the script that fits."""
    monkeypatch.setattr(embedding, "_TSNE_SCRIPT", tmp_path / "script.py")
    return (tmp_path / "script.py").write_text


@pytest.fixture
def started(monkeypatch):
    """The processes, as they start."""
    each, start = queue.Queue(), subprocess.Popen

    def noted(*arguments, **options):
        each.put(process := start(*arguments, **options))
        return process

    monkeypatch.setattr(subprocess, "Popen", noted)
    return each


def test_a_failed_process_says_why(script):
    script("raise MemoryError('no room')")
    with pytest.raises(RuntimeError, match="MemoryError: no room"):
        tsne(CLUSTERS)


def test_an_interrupt_ends_the_process(script, started, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    script("import time; time.sleep(60)")
    monkeypatch.setattr(progress, "track", interrupted)
    with pytest.raises(KeyboardInterrupt):
        embedding._fit_tsne(CLUSTERS)
    assert started.get().wait(5) != 0


def test_the_users_modules_do_not_reach_the_process(monkeypatch, tmp_path):
    for name in ("random", "math", "joblib"):
        (tmp_path / f"{name}.py").write_text("raise ImportError('This is my own.')")
    (tmp_path / "sitecustomize.py").write_text("print('Welcome to the cluster.')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "path", [tmp_path, "", str(tmp_path), *sys.path])
        assert embedding._fit_tsne(CLUSTERS[:20]).shape == (20, 2)


def test_closing_a_widget_ends_the_process_before_it_has_begun_to_fit(started, monkeypatch):
    def track(items, label, _total):
        return map(reports.append, items) if label == "t-SNE" else items

    reports = []
    monkeypatch.setattr(progress, "track", track)
    widget = ck.SelectionWidget(CLUSTERS, projection="tsne")
    process = started.get(timeout=60)
    widget.close()
    assert process.wait(60) != 0
    assert reports == []


def test_the_process_ends_when_its_parent_has_gone():
    pipes = dict.fromkeys(["stdin", "stderr"], subprocess.PIPE)
    with processes.start(embedding._TSNE_SCRIPT, **pipes) as process:
        process.stderr.close()
        assert process.wait(60) == 1


def test_tsne_cannot_be_replaced():
    with pytest.raises(ValueError, match="belongs to critickit"):
        ck.plugins.register("projection", "tsne")
