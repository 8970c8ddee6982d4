"""Numbers and classes in any mix, with ``given=`` and its test. An unexpected warning fails."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

import critickit as ck
from critickit.core.spaces import Space
from critickit.information.conditional_permutation import ConditionalPermutation
from tests.information.data import correlated, gaussian_mi, mi, quietly

each_scale = pytest.mark.parametrize("scale", ["std", "rank", None])
RANDOM = np.random.default_rng(0)
CODES = RANDOM.integers(0, 4, 1000)
LABELS = np.array(list("abcd"))[CODES]
A, B = RANDOM.normal(size=(2, 1000))


@each_scale
@pytest.mark.parametrize("unit", [1, 1000])
def test_a_given_class_removes_what_its_means_share(scale, unit):
    x, y = unit * (A + 2 * CODES), unit * (B + 2 * CODES)
    assert mi(x, y, scale=scale) > 0.4
    zero = mi(x, y, given=LABELS, scale=scale)
    assert zero == pytest.approx(0, abs=0.05)
    assert mi(x, y, given=CODES, discrete=["given"], scale=scale) == zero


@pytest.mark.parametrize("scale", ["std", None])
def test_given_classes_it_is_the_weighted_mean_of_the_estimates_within_them(scale):
    x, y = A * 10.0**CODES + 1e4 * CODES, A * (CODES > 0) + B
    within = [quietly(mi, x[c == CODES], y[c == CODES], scale=scale) for c in range(4)]
    expected = np.average(within, weights=np.bincount(CODES))
    assert quietly(mi, x, y, given=LABELS, scale=scale) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("discrete", [None, "y"])
def test_text_holds_classes_whatever_discrete_says(discrete):
    sign = np.where(B + CODES > 1, "up", "down")
    assert mi(LABELS, sign, discrete=discrete) == mi(LABELS, sign) > 0.1


@each_scale
def test_a_class_beside_a_number(scale):
    both = pd.DataFrame({"label": LABELS, "number": 100 * A})
    shifted = 100 * (B + 10 * CODES)
    assert mi(both, shifted, scale=scale) == pytest.approx(np.log(4), abs=0.06)
    other = 100 * (RANDOM.normal(size=1000) + 10 * CODES)
    assert mi(other, shifted, given=both, scale=scale) == pytest.approx(0, abs=0.05)


@each_scale
def test_a_class_against_a_number_given_a_number(scale):
    z, noise, other = np.random.default_rng(1).normal(size=(3, 3000))
    label = z + noise > 0
    assert mi(label, z + other, given=z, scale=scale) == pytest.approx(0, abs=0.03)
    # The second number fixes the label, so it adds all that z leaves open: half a nat.
    assert mi(label, z + noise, given=z, scale=scale) == pytest.approx(0.5, abs=0.06)
    assert mi(label, z + other > 0, given=z, scale=scale) == pytest.approx(0, abs=0.03)


def test_three_labels_are_counted_exactly():
    x, y = A + CODES > 1, A + B > 0
    within = [mutual_info_score(x[c == CODES], y[c == CODES]) for c in range(4)]
    for seed in (0, 1):
        result = ck.mutual_information(x, y, given=LABELS, seed=seed, textbook=True)
        assert result["mi"] == pytest.approx(np.average(within, weights=np.bincount(CODES)))
    assert [name for name in result if name.startswith("n_")] == ["n_xz", "n_yz", "n_z", "n_xyz"]


def test_a_row_alone_in_its_cell_adds_nothing():
    x, y = correlated(1000, 0.8)
    groups = np.r_[np.arange(1, 301), np.zeros(700)]
    with pytest.warns(ck.DataWarning, match="300 of 1,000 rows .* towards 0"):
        result = ck.mutual_information(x, y, given=groups, discrete=["given"])
    assert (result["local_mi"][:300] == 0).all()
    assert (result["neighbours"][:300] == -1).all()
    assert result["mi"] == pytest.approx(0.7 * gaussian_mi(0.8), abs=0.05)


def confounded(seed, kind, effect=0.0):
    """Three columns of z fix x and y closely, through one curve."""
    random = np.random.default_rng(seed)
    z, (a, b) = random.normal(size=(200, 3)), random.normal(size=(2, 200))
    if kind == "classes":
        z = random.choice(list("abc"), 200)
        curve = (z == "a") * 3.0
    else:
        curve = np.sin(z.sum(axis=1)) if kind == "curve" else z.sum(axis=1)
    x, y = curve + a / 10, curve + (b + effect * a) / 10
    return {"x": x > 0 if kind == "label" else x, "y": y, "given": z}


def p_value(**arguments):
    return float(ck.mutual_information(**arguments, k=10, permutations=19)["p_value"])


@pytest.mark.filterwarnings("ignore:200 rows are too few")
@pytest.mark.parametrize("kind", ["line", "curve", "label", "classes"])
def test_the_conditional_test_keeps_true_nulls(kind):
    values = [p_value(**confounded(seed, kind)) for seed in range(12)]
    assert sum(value <= 0.05 for value in values) <= 2
    assert np.mean(values) > 0.3


@pytest.mark.filterwarnings("ignore:200 rows are too few")
@pytest.mark.parametrize("kind", ["line", "curve", "classes"])
def test_the_conditional_test_finds_a_direct_link(kind):
    assert p_value(**confounded(0, kind, effect=1.5)) == 0.05


def test_few_permutations_are_the_first_of_many():
    few, many = (
        ck.mutual_information(A[:200], B[:200], given=A[200:400], permutations=count)["null_mi"]
        for count in (3, 20)
    )
    assert (few == many[:3]).all()


@pytest.mark.parametrize("classes", [None, A[:300] > 0])
def test_a_redrawn_copy_holds_the_same_values_and_keeps_their_link_to_z(classes):
    z = Space(B[:300, None], CODES[:300])
    x = Space(np.c_[B[:300] ** 2 + A[:300] / 20, CODES[:300] + A[300:600] / 20], classes)
    permutation = ConditionalPermutation(x, z)
    for copy in (
        permutation.shuffled(np.random.default_rng(0)),
        permutation.taken_from(np.roll(np.arange(300), 50)),
    ):
        assert (np.sort(copy.points, axis=0) == np.sort(x.points, axis=0)).all()
        assert 0.01 < np.median(np.abs(copy.numbers - x.numbers)) < 0.1


def test_a_trend_that_cannot_be_followed_warns():
    z = RANDOM.random((1000, 2))
    rough = np.sin(40 * z[:, 0]) * np.sin(40 * z[:, 1])
    with pytest.warns(ck.DataWarning, match="more detail than a smooth trend"):
        mi(rough + A / 10, rough + B / 10, given=z, permutations=1)


def test_the_null_redraws_the_side_whose_trend_can_be_followed():
    z = np.random.default_rng(0).random((600, 2))
    rough, smooth = np.sin(22 * z).prod(axis=1) + A[:600] / 10, z.sum(axis=1) + B[:600] / 30
    one, other = (
        ck.mutual_information(*pair, given=z, permutations=3)
        for pair in ((rough, smooth), (smooth, rough))
    )
    assert one.null_mi.values == pytest.approx(other.null_mi.values)


def test_classes_that_the_given_numbers_all_but_fix_warn_of_a_link():
    z = RANDOM.normal(size=(1000, 2))
    x, y = z.sum(axis=1) + A / 3 > 0, z.sum(axis=1) + (A + B) / 4 > 0
    with pytest.warns(ck.DataWarning, match="largely fixes the classes of both"):
        mi(x, y, given=z, permutations=5)
    assert ck.mutual_information(A > 0, A + B > 0, given=z, permutations=5).attrs["warnings"] == ""


def test_ratings_in_random_order_do_not_resemble_themselves():
    x, y = np.digitize([A, A + B], [1.5, 2])
    result = quietly(ck.mutual_information, x, y, given=A[::-1] > 0, discrete=None, permutations=5)
    assert result["p_value"] < 0.2
    assert "resemble themselves" not in result.attrs["warnings"]


@pytest.mark.filterwarnings("ignore::critickit.DataWarning")
def test_rare_pairs_of_classes_that_a_permutation_makes_do_not_lower_the_null():
    def p_value(seed):
        z, noise = np.random.default_rng(seed).normal(size=(2, 2, 300))
        classes = np.digitize(z.sum(axis=0) / np.sqrt(2) + 0.3 * noise, [-0.7, 0, 0.7])
        result = ck.mutual_information(*classes.astype(str), given=z.T, k=10, permutations=9)
        return float(result.p_value)

    assert np.mean([p_value(seed) for seed in range(16)]) > 0.35
