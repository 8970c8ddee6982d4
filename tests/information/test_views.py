"""Links among idle columns, against what the one statistic that holds them gives."""

import numpy as np
import pandas as pd
import pytest

import critickit as ck
from critickit.information.views import reduction
from tests.information.data import gaussian_mi, mi, quietly

ROWS = 1500
X, IDLE = np.random.default_rng(0).normal(size=(2, ROWS, 8))
A, B, C = X.T[:3]
NOISE = np.random.default_rng(1).normal(size=ROWS)
FLIPPED = NOISE > 1.3


def beside_idle(y):
    return np.column_stack([IDLE[:, 1:], y])


@pytest.mark.parametrize(
    "signal",
    [A, np.sin(4 * A), A * B, A * B * C, X.sum(axis=1) / 3, X.sum(axis=1) ** 2 / 8, np.hypot(A, B)],
    ids=["pair", "wave", "product", "triple", "sum", "squared sum", "radius"],
)
def test_a_link_among_idle_columns(signal):
    y = signal + NOISE / 2
    assert mi(X, beside_idle(y)) == pytest.approx(mi(signal, y), rel=0.15)


@pytest.mark.parametrize(
    ("label", "blur"),
    [(A > 0, 0.1), (A * B > 0, 0.2), (A * B * C > 0, 0.3)],
    ids=["one", "xor", "parity"],
)
def test_a_class_as_y(label, blur):
    """Boxes blur each sharp boundary a little."""
    assert mi(X, label ^ FLIPPED) == pytest.approx(mi(label, label ^ FLIPPED), rel=blur)


def test_idle_classes_are_left_out():
    shops = pd.DataFrame(np.digitize(X, [-1, -0.3, 0.3, 1])).astype("category")
    y = (shops[2].astype(int) % 2 == 0) ^ FLIPPED
    assert mi(shops, y) == pytest.approx(mi(shops[2], y), abs=0.02)


def test_the_folds_of_tied_coordinates_add_nothing():
    flags = X[:, :3] > 0
    votes = (flags.sum(axis=1, keepdims=True) + 2 * IDLE[:, :3] > 1.5) * 1
    cells = [pd.Categorical(each @ [1, 2, 4]) for each in (flags, votes)]
    assert mi(flags, votes) == pytest.approx(mi(*cells), abs=0.03)


def test_columns_that_share_a_scale():
    scale = np.sqrt(np.random.default_rng(2).chisquare(2, (ROWS, 1)) / 2)
    assert mi(X[:, :5] / scale, IDLE[:, :5] / scale) == pytest.approx(0.448, abs=0.06)


def test_a_faint_column_stays_in_a_close_link():
    assert mi(X, A + B / 10 + NOISE / 100) > 3.5


def test_the_notes_say_what_holds_the_link():
    table = pd.DataFrame(X, columns=list("abcdefgh"))
    alone = ck.mutual_information(table, C + NOISE)
    assert "Reduced the 8 columns of x to what holds the link: 'c'." in alone.attrs["notes"]
    assert alone["mi"] == mi(C, C + NOISE)
    together = ck.mutual_information(table, 3 * C + 2 * A + NOISE / 10)
    assert "coordinate 1 (mostly c and a)" in together.attrs["notes"]


def test_either_order_gives_the_same_figure():
    y = beside_idle(A * B + NOISE / 2)
    assert mi(X, y) == pytest.approx(mi(y, X), abs=1e-3)


def test_the_given_variable_stays_whole():
    x, y = np.c_[A + NOISE, IDLE[:, :4]], np.c_[A + IDLE[:, 4], IDLE[:, 5:]]
    assert quietly(mi, x, y, given=X[:, :2]) == pytest.approx(0, abs=0.04)
    y[:, 1] += x[:, 1]
    assert mi(x, y, given=X[:, :2]) == pytest.approx(gaussian_mi(np.sqrt(0.5)), rel=0.3)


def test_rows_beyond_the_sample_get_its_coordinates(monkeypatch):
    monkeypatch.setattr(reduction, "MOST_ROWS", 600)
    result = ck.mutual_information(X, X.sum(axis=1) + NOISE)
    assert result.sizes["sample"] == ROWS
    assert result["mi"] == pytest.approx(np.log(3), rel=0.1)


def test_independent_columns_are_never_reduced():
    pairs = np.random.default_rng(3).normal(size=(15, 2, 300, 12))
    results = [quietly(ck.mutual_information, *pair) for pair in pairs]
    assert not any("Reduced" in each.attrs["notes"] for each in results)
    assert np.mean([each["mi"] for each in results]) == pytest.approx(0, abs=0.015)


@pytest.mark.parametrize("options", [{"textbook": True}, {"scale": None}])
def test_the_textbook_and_the_datas_own_distances_keep_every_column(options):
    assert quietly(mi, X, beside_idle(A + NOISE / 2), **options) < 0.4
