"""Estimates against closed forms and scikit-learn, and the options that shape them."""

import numpy as np
import pytest
from scipy import stats
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression
from sklearn.metrics import mutual_info_score

import critickit as ck
from critickit.core import progress
from critickit.core.spaces import Space
from critickit.information.joint import JointSpace
from tests.information.data import correlated, drifting, gaussian_mi, mi, quietly


@pytest.mark.parametrize("scale", ["std", "rank", None])
@pytest.mark.parametrize("estimator", ["ksg1", "ksg2"])
@pytest.mark.parametrize("rho", [0, 0.6, 0.95])
def test_gaussian_closed_form(rho, estimator, scale):
    estimate = mi(*correlated(10_000, rho), estimator=estimator, scale=scale)
    assert estimate == pytest.approx(gaussian_mi(rho), abs=0.03)


def test_several_columns_add_up():
    assert mi(*correlated(10_000, columns=2)) == pytest.approx(2 * gaussian_mi(0.6), abs=0.03)


def test_conditioning_removes_a_common_cause_and_keeps_a_direct_link():
    z, a, b = np.random.default_rng(0).normal(size=(3, 5000))
    assert mi(z + a, z + b) > 0.1
    assert mi(z + a, z + b, given=z) == pytest.approx(0, abs=0.02)
    result = ck.mutual_information(z + a, z + a + b, given=z)
    assert result["mi"] == pytest.approx(np.log(2) / 2, abs=0.03)
    assert [name for name in result if name.startswith("n_")] == ["n_xz", "n_yz", "n_z"]


def test_scikit_learn_agrees():
    x, y = correlated(2000)
    of_numbers = mutual_info_regression(x[:, None], y, random_state=0)[0]
    of_classes = mutual_info_classif(x[:, None], y > 0, random_state=0)[0]
    assert mi(x, y, textbook=True) == pytest.approx(of_numbers)
    assert mi(x, y > 0, textbook=True) == pytest.approx(of_classes)
    assert mi(x.round(), y > 0, discrete="both", textbook=True) == pytest.approx(
        mutual_info_score(x.round().astype(int), y > 0)
    )


def test_a_list_of_k_equals_each_k_alone():
    x, y = correlated(300)
    options = {"estimator": "ksg2", "permutations": 5, "scale": "std"}
    together = ck.mutual_information(x, y, k=[5, 2], **options)
    for k in (5, 2):
        alone = ck.mutual_information(x, y, k=k, **options)
        for name in ("mi", "local_mi", "n_x", "radius_y", "p_value", "null_high"):
            np.testing.assert_allclose(together[name].sel(k=k), alone[name])


def test_bits_convert_information_and_nothing_else():
    nats, bits = (
        ck.mutual_information(*correlated(300), units=units, permutations=9, std_error=True)
        for units in ("nats", "bits")
    )
    for name in ("mi", "local_mi", "std_error", "null_low", "null_high", "null_mi"):
        np.testing.assert_allclose(bits[name] * np.log(2), nats[name])
    assert bits["p_value"] == nats["p_value"] == 0.1
    assert (bits["radius"] == nats["radius"]).all()


def test_a_dropped_row_keeps_its_place_in_the_theiler_window():
    x, y = drifting(400)
    x[::3] = np.nan
    result = quietly(ck.mutual_information, x, y, theiler=4)
    assert abs(result["neighbours"] - result["position"]).min() == 5


def test_p_values_of_independent_rows_are_uniform():
    values = [
        float(ck.mutual_information(*correlated(40, 0, seed=seed), permutations=19)["p_value"])
        for seed in range(150)
    ]
    assert min(values) == 1 / 20
    fifths = np.bincount((np.rint(np.array(values) * 20).astype(int) - 1) // 4)
    assert stats.chisquare(fifths).pvalue > 0.01


def test_shifts_keep_the_null_true_for_drifting_series_where_shuffles_fail():
    def rejections(**options):
        results = [
            quietly(ck.mutual_information, *drifting(300, seed=seed), permutations=19, **options)
            for seed in range(12)
        ]
        return sum(float(result["p_value"]) <= 0.05 for result in results)

    assert rejections(time=False) >= 10
    assert rejections(theiler=5) <= 2


@pytest.mark.parametrize("labels", [False, True])
def test_std_error_is_near_the_true_spread(labels):
    def estimate(seed, **options):
        x, y = correlated(500, seed=seed)
        return ck.mutual_information(x, y > 0 if labels else y, **options)

    spread = np.std([estimate(seed)["mi"] for seed in range(150)], ddof=1)
    errors = [estimate(seed, std_error=True)["std_error"] for seed in range(12)]
    assert np.mean(errors) == pytest.approx(spread, rel=0.15)


@pytest.mark.parametrize(("classes", "copied"), [(2, 0.3), (4, 0), (4, 0.1), (10, 0.5)])
def test_std_error_of_counts_is_near_the_true_spread(classes, copied):
    def joint(seed):
        random = np.random.default_rng(seed)
        x, other = random.integers(0, classes, (2, 1000))
        y = np.where(random.random(1000) < copied, x, other)
        return JointSpace(Space.of_classes(x), Space.of_classes(y))

    samples = [joint(seed) for seed in range(200)]
    errors = [each.std_error([3], "ksg1", 0) for each in samples]
    spread = np.std([each.mi([3], "ksg1") for each in samples])
    assert np.mean(errors) == pytest.approx(spread, rel=0.25)


def test_std_error_copes_with_rare_classes_and_with_a_window():
    x, y = correlated(200)
    rare = np.r_[[2, 2], y[2:] > 0]
    assert 0 < ck.mutual_information(x, rare, discrete="y", std_error=True)["std_error"] < 0.2
    assert 0 < ck.mutual_information(x, y, theiler=3, std_error=True)["std_error"] < 0.2


def test_threads_change_no_bit(monkeypatch):
    x, y = correlated(20_000)
    monkeypatch.setenv("CRITICKIT_THREADS", "1")
    alone = ck.mutual_information(x, y)
    monkeypatch.setenv("CRITICKIT_THREADS", "3")
    assert ck.mutual_information(x, y).identical(alone)


def test_a_long_run_reports_progress_and_can_be_interrupted(monkeypatch):
    heard = []

    def listen(label, fraction):
        if label == "Permutations":
            heard.append(fraction)
            if fraction >= 0.003:
                raise KeyboardInterrupt

    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    token = progress.listener.set(listen)
    with pytest.raises(KeyboardInterrupt):
        ck.mutual_information(*correlated(100), permutations=1000)
    progress.listener.reset(token)
    assert heard == [0.001, 0.002, 0.003]
