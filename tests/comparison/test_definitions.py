"""The mathematics of a comparison, against its definitions written out by brute force."""

from itertools import compress

import numpy as np
import pytest
from scipy import sparse, stats

from critickit import compare
from critickit.comparison import marginals
from critickit.comparison.correlations import correlation_test
from critickit.comparison.marginals import MarginalTests
from critickit.comparison.mmd import (
    DIVERSITY,
    kernel_scores,
    nearest_across,
    varied_examples,
    witness,
)
from critickit.comparison.permutation import (
    balanced_sample,
    combined_p_value,
    permute,
    step_down,
)
from critickit.comparison.rows import Overlap
from critickit.core.blocks import row_keys
from tests.selection.helpers import normals, rbf

AFTER = np.arange(60) >= 25


def test_every_split_keeps_the_sizes_and_the_first_is_the_truth():
    splits = permute(AFTER, 30, seed=0)
    assert (splits[:, 0] == AFTER).all()
    assert set(splits.sum(axis=0)) == {35}
    assert np.unique(splits, axis=1).shape == (60, 31)


@pytest.mark.parametrize("divided", [2, 12])
def test_groups_are_permuted_whole_and_divided_ones_within_themselves(divided):
    groups = np.repeat(np.arange(20), 3)
    after = np.where(groups < divided, np.arange(60) % 3 == 0, groups % 2 == 0)
    counts = permute(after, 99, 0, groups).reshape(20, 3, -1).sum(axis=1)
    assert set(counts[divided:].ravel()) == {0, 3}
    assert set((counts[divided:] > 0).sum(axis=0)) == {(20 - divided) // 2}
    assert set(counts[:divided].ravel()) == ({1} if divided < 10 else {1, 2})


def test_mmd_scores_are_each_splits_three_block_means():
    x, splits = normals(), permute(AFTER, 5, seed=0)
    expected = [
        rbf(x[a], x[a]).mean() + rbf(x[~a], x[~a]).mean() - 2 * rbf(x[a], x[~a]).mean()
        for a in splits.T
    ]
    np.testing.assert_allclose(kernel_scores(0.3, x, splits)[0] * (1 / 25 + 1 / 35), expected)


@pytest.mark.parametrize(("most", "rounding"), [(60, 1e-10), (20, 1e-5)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_change_is_the_witness_over_its_standard_error(most, rounding, form):
    x, reference = normals(), balanced_sample(AFTER, most, seed=0)
    found = witness(0.3, form(x), AFTER, reference)
    for row in range(60):
        others = reference[reference != row]
        k, after = rbf(x[[row]], x[others])[0], AFTER[others]
        value = k[after].mean() - k[~after].mean()
        error = np.sqrt(((k - k.mean()) ** 2).sum() / (after.sum() * (~after).sum()))
        assert (found.values[row], found.change[row]) == pytest.approx(
            (value, value / error), abs=rounding
        )


def test_a_row_that_resembles_nothing_shows_no_change():
    x = normals()
    x[-1] = 1e4
    assert witness(0.3, x, AFTER, np.arange(60)).change[-1] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(("n", "m", "expected"), [(9, 9, (5, 5)), (3, 50, (3, 7)), (4, 2, (4, 2))])
def test_a_sample_spares_the_smaller_set(n, m, expected):
    after = np.arange(n + m) >= n
    assert tuple(np.bincount(after[balanced_sample(after, 10, seed=0)])) == expected


@pytest.mark.parametrize("digits", [0, 9])
def test_a_numbers_distance_is_the_ks_distance(digits):
    values, splits = normals()[:, 0].round(digits), permute(AFTER, 9, seed=0)
    found = MarginalTests(splits).numbers(values)[0]
    expected = [stats.ks_2samp(values[a], values[~a]).statistic for a in splits.T]
    np.testing.assert_allclose(found.distances, expected)
    chance = np.mean(expected[1:])
    assert found.effect == pytest.approx(max(expected[0] - chance, 0) / (1 - chance))


def test_quantiles_stand_in_for_many_distinct_numbers():
    after = np.arange(20_000) >= 10_000
    values = normals(20_000, 1)[:, 0] + 0.2 * after
    found = MarginalTests(permute(after, 1, seed=0)).numbers(values)[0].distances[0]
    exact = stats.ks_2samp(values[after], values[~after]).statistic
    assert exact - 1 / marginals.MOST_CELLS < found <= exact + 1e-12


def test_a_categorys_distance_is_the_total_variation():
    codes, splits = np.random.default_rng(0).integers(5, size=60), permute(AFTER, 9, seed=0)
    expected = [
        sum(abs((codes[a] == c).mean() - (codes[~a] == c).mean()) for c in range(5)) / 2
        for a in splits.T
    ]
    np.testing.assert_allclose(MarginalTests(splits).classes(codes).distances, expected)


def test_gaps_shrink_the_distance_between_the_values():
    values = AFTER * 1.0
    values[-7:] = np.nan
    assert MarginalTests(permute(AFTER, 1, seed=0)).numbers(values)[0].distances[
        0
    ] == pytest.approx(28 / 35)


@pytest.mark.parametrize("kind", ["normal", "two values", "3 classes", "30 classes", "300 classes"])
def test_scores_of_all_kinds_of_column_are_close_to_minus_log_p(kind):
    random, tally = (
        np.random.default_rng(0),
        MarginalTests(permute(np.arange(700) >= 350, 3000, seed=0)),
    )
    if kind.endswith("classes"):
        scores = tally.classes(random.integers(int(kind.split()[0]), size=700)).scores
    else:
        values = random.normal(size=700)
        scores = tally.numbers(values if kind == "normal" else np.sign(values))[0].scores
    assert 0.004 < (scores > -np.log(0.01)).mean() < 0.025


def test_the_link_named_is_the_one_that_broke():
    x, after = normals(400, 4), np.arange(400) >= 200
    x[:, 1] += 2 * x[:, 0]
    x[:200, 3] += 2 * x[:200, 2]
    found = correlation_test(x, np.arange(4), np.arange(4), permute(after, 99, seed=0))
    assert (found.pair, found.scores.argmax()) == ((2, 3), 0)
    new, old = (stats.spearmanr(x[rows, 2], x[rows, 3]).statistic for rows in (after, ~after))
    assert f"(rank correlation {new:.2f}, was {old:.2f})" in compare(
        x[~after], x[after]
    ).verdict.replace("−", "-")
    assert correlation_test(x, np.arange(4), np.zeros(4, int), permute(after, 99, seed=0)) is None


def test_the_combined_p_value_is_exact():
    """Whichever split is called the true one, it gets a rank of its own."""
    statistics = np.random.default_rng(0).chisquare(2, size=(5, 40))
    weights = [5, 1, 1, 1, 3]
    found = [combined_p_value(np.roll(statistics, -k, axis=1), weights) for k in range(40)]
    assert all(np.mean(np.array(found) <= level) <= level for level in np.arange(1, 41) / 40)
    assert min(found) == 1 / 40


def test_one_clear_statistic_among_many_gives_the_least_p_value():
    statistics = np.random.default_rng(0).chisquare(2, size=(30, 200))
    statistics[7, 0] = 100
    assert combined_p_value(statistics, np.ones(30)) == 1 / 200


def test_examples_are_the_greedy_choice_of_reward_and_log_det():
    x = normals()
    rewards, picks = np.maximum(x[:, 0], 0), []
    for _ in range(6):
        gains = {
            row: rewards[row] / rewards.max()
            + DIVERSITY * np.linalg.slogdet(rbf(x[[*picks, row]], x[[*picks, row]])).logabsdet
            for row in np.flatnonzero(rewards)
            if row not in picks
        }
        picks.append(max(gains, key=gains.get))
    assert varied_examples(0.3, x, rewards, 6).tolist() == picks


def test_examples_never_repeat_a_row():
    x = np.repeat(normals(2), 10, axis=0)
    assert varied_examples(0.3, x, np.ones(20), 6).tolist() == [0, 10]


def test_the_nearest_row_is_sought_in_the_other_set():
    x = normals()
    assert nearest_across(x, AFTER, 3) == 25 + rbf(x[[3]], x[25:]).argmax()
    assert nearest_across(x, AFTER, 40) == rbf(x[[40]], x[:25]).argmax()


def test_an_empty_text_is_nearest_only_to_another():
    texts = sparse.csr_array([[1.0, 0], [0, 0], [0, 0], [0.4, 0.9]])
    after = np.arange(4) >= 2
    assert [nearest_across(texts, after, row) for row in (0, 1)] == [3, 2]


def test_copies_are_told_from_chance_repeats():
    x, after = normals(600), np.arange(600) >= 300
    assert not Overlap(row_keys(x.round()), after).shared.any()
    x[300:330] = x[:30]
    assert np.flatnonzero(Overlap(row_keys(x), after).shared).tolist() == [
        *range(30),
        *range(300, 330),
    ]


def test_step_down_p_values_are_westfall_and_youngs():
    scores = np.random.default_rng(0).exponential(size=(6, 200))
    scores[:, 0] = [3, 40, 0.5, 7, 5, 7]
    scores[1, 1:40] += 10  # as a column that separates a few groups does
    own = [np.mean(scores[scores[:, 0] <= true].max(axis=0) >= true) for true in scores[:, 0]]
    expected = [max(compress(own, scores[:, 0] >= true)) for true in scores[:, 0]]
    np.testing.assert_allclose(step_down(scores)[0], expected)
    assert expected[3] <= 0.05 < np.mean(scores.max(axis=0) >= 7)
