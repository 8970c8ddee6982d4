"""Tuning, against trying each bandwidth by hand."""

import numpy as np
import pytest
from sklearn.datasets import load_digits

import critickit as ck
from critickit.selection import tuning
from critickit.steps import snapshot
from tests.selection.helpers import assert_same_bits, normals, numbers, picks_of, rbf, summary

X = normals(150)


@pytest.mark.filterwarnings("ignore::critickit.DataWarning")
@pytest.mark.parametrize("weights", [None, np.arange(150) % 4])
def test_the_scores_are_those_of_changing_the_kernel(weights, tmp_path):
    sel = summary(X, weights=weights)
    default = snapshot(sel).kernel.gamma
    sel.exclude(position=picks_of(sel)[0])
    sel.pick(position=min(set(range(1, 40, 4)) - set(picks_of(sel))))
    sel.add_prototypes(2)
    before, tried = numbers(sel), sel.tune()
    tuned = picks_of(sel)
    assert sel.history.action[-1] == "kernel"
    assert snapshot(sel).kernel.gamma == tried.gamma[tried.chosen] == tried.score.idxmin()
    np.testing.assert_allclose(tried.gamma, default * tried.factor)

    sel.save(tmp_path / "work.json")
    loaded = ck.Selection.load(tmp_path / "work.json", X, weights=weights)
    assert snapshot(loaded).latest.trials == snapshot(sel).latest.trials

    for gamma, score, chosen in zip(tried.gamma.values, tried.score, tried.chosen, strict=True):
        sel.undo()
        assert_same_bits(numbers(sel), before)
        sel.set_kernel(ck.kernels.RBF(gamma=gamma))
        assert np.average(sel.assign().distance ** 2, weights=weights) == pytest.approx(score)
        assert not chosen or picks_of(sel) == tuned


def test_large_data_is_tried_on_a_sample_that_holds_the_manual_picks(monkeypatch):
    sel = summary(normals(1500, 2), prototypes=7)
    sel.pick(position=3)
    whole = sel.tune()
    monkeypatch.setattr(tuning, "TRIAL_ROWS", 700)
    sampled = sel.tune()
    np.testing.assert_array_equal(sampled.gamma, whole.gamma)
    np.testing.assert_allclose(sampled.score, whole.score, rtol=0.3)
    assert not np.allclose(sampled.score, whole.score)
    assert 3 in picks_of(sel)


def test_a_bandwidth_that_is_too_narrow_does_not_win(monkeypatch):
    monkeypatch.setattr(tuning, "_scores", lambda tried: [1 / tried.gram.kernel.gamma])
    sel = summary(normals(150, 20))
    tried = sel.tune()
    assert tried.factor.values.tolist() == [1, 2, 4, 8]
    assert tried.chosen[-1]
    with pytest.warns(ck.DataWarning, match="too narrow"):
        sel.set_kernel(ck.kernels.RBF(gamma=2 * tried.gamma[-1].item()))


def test_tuning_to_the_bandwidth_in_use_keeps_a_refinement(tmp_path):
    sel = summary(X, 8)
    first = sel.tune()
    greedy = picks_of(sel)
    sel.refine()
    refined, step = numbers(sel), sel.step
    assert picks_of(sel) != greedy

    assert sel.tune().equals(first)
    assert sel.step == step + 1
    assert_same_bits(numbers(sel), refined)
    assert "the picks stay" in snapshot(sel).reason.text
    sel.save(tmp_path / "work.json")
    for each in (sel, ck.Selection.load(tmp_path / "work.json", X)):
        exec(each.to_code(), names := {"data": X})
        assert_same_bits(numbers(names["sel"]), refined)


@pytest.mark.parametrize("trial_rows", [40, 8000])
def test_tuning_chooses_no_bandwidth_that_it_would_warn_of(trial_rows, monkeypatch):
    monkeypatch.setattr(tuning, "TRIAL_ROWS", trial_rows)
    for seed in (14, 22, 27):  # whose best score is at such a bandwidth
        sel = summary(normals(120, 4, seed), 3, 0)
        assert sel.tune().attrs["warnings"] == ""


def test_other_parameters_stay():
    sel = summary(X, kernel=ck.kernels.Polynomial(degree=2))
    sel.tune()
    assert snapshot(sel).kernel.function.degree == 2


@pytest.mark.parametrize(
    ("kernel", "count", "words"), [("rbf", 0, "needs prototypes"), (rbf, 2, "with a gamma")]
)
def test_what_tuning_needs(kernel, count, words):
    sel = ck.Selection(X, kernel=kernel)
    sel.add_prototypes(count)
    assert not snapshot(sel).tunable
    with pytest.raises(ValueError, match=words):
        sel.tune()
    assert sel.step == count


def test_the_hint_speaks_where_tuning_helps_and_is_then_silent():
    digits, labels = load_digits(return_X_y=True)
    sel = summary(digits, 10, 0, labels=labels)
    assert snapshot(sel).tuning_hint
    assert (sel.assign().label == labels).mean() < 0.65
    sel.tune()
    assert (sel.assign().label == labels).mean() > 0.75
    assert snapshot(sel).tuning_hint is None
    assert snapshot(summary(normals(300, 40), 10, 0)).tuning_hint is None
