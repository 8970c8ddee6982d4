"""Landmarks and float32 tiles make the same picks as the exact kernel mean."""

import dask.array as da
import numpy as np
import pytest
from scipy import sparse

import critickit as ck
from critickit.core import means
from critickit.selection import checkpoints
from critickit.steps import snapshot
from tests.selection.helpers import assert_same_bits, normals, numbers, picks_of, summary

X = normals(2000, 7)
TWINS = np.vstack([X[:700]] * 3)


@pytest.fixture(autouse=True)
def small_thresholds(monkeypatch):
    monkeypatch.setattr(means, "LANDMARKS", 300)
    monkeypatch.setattr(means, "MANY_LANDMARKS", 250)
    monkeypatch.setattr(means, "SAMPLE_ROWS", (400, 400))
    monkeypatch.setattr(means, "LEAST_FLOAT32_ROWS", 100)


def work(data, **options):
    sel = summary(data, prototypes=8, criticisms=2, **options)
    sel.add_criticisms(2, regularizer="iterative")
    sel.pick(position=min(set(range(1, 40, 4)) - set(picks_of(sel))))
    sel.refine()
    return sel


def error(sel, exact):
    return float(np.sqrt(np.mean((sel.peek().kernel_mean - exact.peek().kernel_mean) ** 2)))


@pytest.mark.parametrize("method", ["landmarks", "auto"])
@pytest.mark.parametrize(
    ("data", "options"),
    [
        (X, {}),
        (X[:, :2], {"kernel": "inverse_multiquadric"}),
        (X, {"weights": np.arange(2000) % 4}),
        (X[:, :4], {"labels": np.arange(2000) % 2, "class_local": True}),
        (TWINS, {}),
    ],
    ids=["plain", "simple", "weights", "classes", "twins"],
)
def test_the_picks_and_their_gains_are_exact(data, options, method):
    sel, exact = (work(data, subsample=each, **options) for each in (method, None))
    assert picks_of(sel) == picks_of(exact)
    for name in ("gain", "objective"):
        np.testing.assert_allclose(sel.history[name], exact.history[name], atol=1e-12)
    floor = sel.history.attrs["noise_floor"]
    np.testing.assert_allclose(sel.history.mmd2, exact.history.mmd2, atol=floor / 2 or 1e-7)
    assert error(sel, exact) > 1e-13
    assert floor / 10 < error(sel, exact) < (10 * floor or 1e-7)
    assert ("landmarks" in sel.history.attrs["notes"]) == (method == "landmarks")
    for step in range(1, 13):
        gains = sel.inspect(step).gain
        assert gains[sel.history.position[step - 1].item()] == sel.history.gain[step - 1]
        assert gains.max() == pytest.approx(sel.history.gain[step - 1].item(), abs=1e-12)


def test_the_estimates_alone_would_pick_other_rows():
    gram = snapshot(ck.Selection(X, subsample="landmarks")).coverage.gram
    exact = summary(X, prototypes=40, criticisms=0, subsample=None)
    misses = 0
    for step, row in enumerate(picks_of(exact), 1):
        seen = exact.inspect(step)
        scores = (gram.means.values - seen.similarity / step).where(seen.gain.notnull())
        misses += int(scores.argmax("sample")) != row
    assert misses
    assert picks_of(summary(X, 40, 0, subsample="landmarks")) == picks_of(exact)


@pytest.mark.parametrize(
    ("data", "kernel"),
    [
        (sparse.csr_array(X[:900].clip(min=0)), "rbf"),
        (da.from_array(X, 1100), "rbf"),
        (X, "polynomial"),
    ],
    ids=["sparse", "dask", "polynomial"],
)
def test_landmarks_on_other_data_and_kernels(data, kernel):
    sel, exact = (
        summary(data, 3, 1, kernel=kernel, subsample=each) for each in ("landmarks", None)
    )
    assert picks_of(sel) == picks_of(exact)
    assert sel.history.attrs["noise_floor"] > 0
    np.testing.assert_allclose(sel.assign(data[:9]).witness, sel.witness[:9], atol=1e-6)


@pytest.mark.parametrize("gamma", [0.3, 1, 3])
def test_a_narrow_kernel_does_no_worse_than_the_sample(gamma):
    kernel = ck.kernels.RBF(gamma=gamma)
    sel, sampled, exact = (
        ck.Selection(X[:, :5], kernel=kernel, subsample=each) for each in ("landmarks", 400, None)
    )
    assert 0 < error(sel, exact) < error(sampled, exact)
    assert sel.witness.attrs["noise_floor"] == pytest.approx(error(sel, exact), rel=0.4)


@pytest.mark.filterwarnings("ignore::critickit.DataWarning")
@pytest.mark.parametrize(
    "data",
    [
        X + 1e9,
        np.vstack([X, np.full((2, 7), 1e100)]),
        np.vstack([X, X[:100] + 300]),
        np.vstack([X, X[:900] + 300]),
        np.sign(X[:, :3]),
        np.column_stack([np.cos(turn := np.arange(500) * np.pi / 250), np.sin(turn)]),
    ],
    ids=["offset", "huge", "a few far", "many far", "coarse", "all tied"],
)
def test_float32_on_hard_data(data):
    sel, exact = (summary(data, subsample=each) for each in ("auto", None))
    assert picks_of(sel) == picks_of(exact)
    assert abs(sel.witness - exact.witness).max() < 1e-6


@pytest.mark.parametrize("method", ["landmarks", "auto"])
def test_replays_files_and_code_give_the_same_bits(method, monkeypatch, tmp_path):
    monkeypatch.setattr(checkpoints, "MOST_KEPT", 4)
    monkeypatch.setattr(checkpoints, "MOST_STOPS", 1)
    sel = ck.Selection(X, subsample=method, labels=(labels := X[:, 0] > 2), class_local=True)
    sel.add_prototypes(13)
    expected = numbers(sel)
    sel.add_prototypes(20)
    sel.goto(13)
    assert_same_bits(numbers(sel), expected)
    sel.save(tmp_path / "work.json")
    exec(sel.to_code(), namespace := {"data": X, "labels": labels})
    for other in (ck.Selection.load(tmp_path / "work.json", X, labels=labels), namespace["sel"]):
        assert_same_bits([other.prototypes, other.witness], [sel.prototypes, sel.witness])
