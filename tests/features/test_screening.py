"""Many conditional estimates at once, against each one made alone."""

import pickle

import numpy as np
import pandas as pd
import pytest

import critickit as ck
from tests.information.data import mi

ROWS = 300
RANDOM = np.random.default_rng(0)
A, B, NOISE = RANDOM.normal(size=(3, ROWS))
GAPS = RANDOM.random(ROWS) < 0.3
TABLE = pd.DataFrame(
    {
        "a": A,
        "b": B,
        "near_a": A + RANDOM.normal(size=ROWS) / 20,
        "label": np.where(B > 0.5, "high", np.where(B < -0.5, "low", "mid")),
        "gappy": np.where(GAPS, np.nan, B),
        "gappy_label": np.where(GAPS, None, np.where(A > 0, "up", "down")),
        "constant": 1.0,
        "vector": list(np.c_[B, RANDOM.normal(size=ROWS)]),
    }
)
TARGET = A + B + NOISE / 3


def gains_for(target=TARGET):
    selection = ck.FeatureSelection(TABLE, target=target, features=list(TABLE))
    return selection._gains


@pytest.mark.parametrize("target", [TARGET, TARGET > 0], ids=["number", "class"])
@pytest.mark.parametrize("chosen", [(), (0,), (3,), (4, 5), (6,), (6, 7)], ids=str)
def test_each_gain_is_the_estimate_that_opens(chosen, target):
    prepared = pickle.loads(pickle.dumps(gains_for(target)))
    others = [place for place in range(TABLE.shape[1]) if place not in chosen]
    for candidate, gain in zip(others, prepared.of(others, chosen), strict=True):
        estimate = prepared.estimate(candidate, chosen)
        assert estimate.summary["mi"][0] == gain
        assert estimate.dataset().sizes["sample"] == ROWS


@pytest.mark.parametrize(("x", "given"), [("b", ["a"]), ("a", ["label"]), ("label", ["a", "b"])])
def test_complete_columns_get_the_public_estimate(x, given):
    place, *chosen = TABLE.columns.get_indexer([x, *given])
    expected = mi(x, TARGET, given=given, data=TABLE, k=5)
    assert gains_for().of([place], tuple(chosen))[0] == expected


@pytest.mark.filterwarnings("ignore:.*leakage")
def test_a_gap_is_a_class_of_its_own():
    assert gains_for(GAPS).of([4, 5], ()) == pytest.approx([0.61, 0.61], abs=0.04)


def test_the_null_tells_a_cause_from_a_near_copy():
    prepared = gains_for()

    def null(column, count=19):
        return prepared.joint(column, (0,)).null([5], "ksg1", count, 0)

    for cause in (1, 3, 4):
        assert prepared.of([cause], (0,))[0] > null(cause).max() + 0.1
    assert prepared.of([2], (0,))[0] == pytest.approx(null(2).mean(), abs=0.03)
    assert (null(6, 3) == 0).all()
