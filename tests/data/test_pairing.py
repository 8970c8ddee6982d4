"""A series goes with the data's rows by its index, wherever that can mean only one thing."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import critickit as ck
from tests.data.helpers import normals

N = np.arange(200)
TABLE = normals().set_axis([f"row {n}" for n in N])
LABELS = (TABLE.a > 0).map({True: "high", False: "low"})
WEIGHTS = pd.Series(N % 5 + 1, TABLE.index)
TARGET = TABLE.a + TABLE.b**2

#: Each is given a function that it applies to its series.
CALLS = {
    "labels": lambda t, f: ck.Selection(t, labels=f(LABELS), class_local=True).witness,
    "weights": lambda t, f: ck.Selection(t, weights=f(WEIGHTS)).witness,
    "predictions": lambda t, f: ck.failures(t, labels=LABELS.values, predictions=f(LABELS)).loss,
    "audit": lambda t, f: ck.audit(t, labels=f(LABELS)).label_doubt,
    "target": lambda t, f: ck.FeatureSelection(t, f(TARGET)).peek().gain,
    "pairwise_mi": lambda t, f: ck.pairwise_mi(t, target=f(TARGET)),
    "y": lambda t, f: ck.mutual_information(t.a, f(TARGET)).local_mi,
}


def shuffled(series):
    return series.sample(frac=1, random_state=0)


@pytest.mark.parametrize("call", CALLS)
def test_a_series_in_another_order_is_paired_by_its_index(call):
    assert_array_equal(CALLS[call](TABLE, shuffled), CALLS[call](TABLE, lambda series: series))


@pytest.mark.parametrize("call", CALLS)
def test_a_plain_count_against_a_reordered_index_is_refused_with_both_remedies(call):
    def plain(data):
        return data.reset_index(drop=True)

    for table, series in [
        (plain(TABLE), lambda s: shuffled(plain(s))),
        (shuffled(plain(TABLE)), plain),
    ]:
        with pytest.raises(ValueError, match=r"by label \(.*\.loc\[.*by position \(.*set_axis"):
            CALLS[call](table, series)


def test_repeated_labels_in_another_order_are_refused():
    with pytest.raises(ValueError, match="its labels repeat"):
        ck.Selection(TABLE.set_axis(N // 2 + 1), labels=LABELS.set_axis(N[::-1] // 2 + 1))


def test_a_plain_count_beside_other_labels_can_only_mean_by_position():
    found = ck.failures(TABLE, labels=LABELS, predictions=pd.Series(LABELS.values))
    assert found.loss.sum() == 0
