import numpy as np
import pandas as pd
import polars as pl
import pytest

import critickit as ck

DATA = pd.DataFrame({"x": [0.5, 1.7, 2.1, 0.3]})
PETS = ["dog", "cat", "dog", None]
CHANCES = np.array([[0.1, 0.9], [0.7, 0.3], [1, 0], [0.5, 0.5]])
OF_PETS = [0.1, 0.3, 1, np.nan]


@pytest.mark.parametrize(
    ("labels", "predictions", "loss", "named"),
    [
        (PETS, ["dog", "dog", "emu", "cat"], [0, 1, 1, np.nan], "class is wrong"),
        ([1, 5, 9, 9], [9.0, 5.0, 9.0, 1.0], [1, 0, 0, 1], "class is wrong"),
        ([1, 5, 9, 9], ["9", "5", "9", "1"], [1, 0, 0, 1], "class is wrong"),
        ([True, False, True, True], [1, 1, 0, 1], [0, 1, 1, 0], "class is wrong"),
        ([1, 0, 1, 1], [True, True, False, True], [0, 1, 1, 0], "class is wrong"),
        ([1, 5, 9, 9], [2, 5, 9, 1], [1, 0, 0, 8], "absolute error"),
        ([1.5, 2, None, 4], [1, 2.5, 3, 4], [0.5, 0.5, np.nan, 0], "absolute error"),
        (PETS, CHANCES, OF_PETS, "true class"),
        (PETS, list(CHANCES), OF_PETS, "true class"),
        (PETS, pd.Series(list(CHANCES)), OF_PETS, "true class"),
        (PETS, pd.DataFrame(CHANCES[:, ::-1], columns=["dog", "cat"]), OF_PETS, "true class"),
        ([7, 3, 7, None], pl.DataFrame(CHANCES, ["3", "7"]), OF_PETS, "true class"),
        ([1, 0, 1, None], pd.DataFrame(CHANCES), OF_PETS, "true class"),
        ([True, False, True, None], CHANCES[:, 1], OF_PETS, "true class"),
    ],
)
def test_the_loss_suits_the_predictions(labels, predictions, loss, named):
    found = ck.failures(DATA, labels=labels, predictions=predictions)
    np.testing.assert_allclose(found.loss, loss, atol=1e-12)
    assert named in found.notes


@pytest.mark.parametrize(
    ("labels", "predictions", "words"),
    [
        (PETS, ["dog"] * 3, "predictions has 3 rows"),
        (PETS, pd.Series(["dog"] * 4, [3, 2, 1, 0]), "index of predictions does not match"),
        (PETS, pd.DataFrame(CHANCES, columns=["cat", "emu"]), "for the labels 'dog'"),
        (PETS, np.full((4, 4), 0.25), "cannot be matched"),
        (PETS, CHANCES * 3 - 1, "logits"),
        (PETS, [0, 1, 1, 0], "labels holds classes .* predictions holds numbers"),
        ([1.5, 2, 3, 4], ["dog"] * 4, "Classes cannot be set against numbers"),
        ([True, False] * 2, [0.2, 7, 1, 0], "predictions holds numbers"),
        (PETS, pd.date_range("2020", periods=4), "not date values"),
        (PETS, [None] * 4, "predictions holds only missing"),
        ([None] * 4, PETS, "labels holds only missing"),
        (PETS, [None, None, None, "cat"], "No row has both"),
        (None, PETS, "both labels= and predictions="),
    ],
)
def test_bad_input_gets_a_clear_error(labels, predictions, words):
    with pytest.raises(ValueError, match=words):
        ck.failures(DATA, labels=labels, predictions=predictions)


def test_missing_predictions_and_other_spellings_are_warned_of():
    with pytest.warns(ck.DataWarning, match="no loss for 1 labelled row"):
        found = ck.failures(DATA, labels=[1.5, 2, 3, 4], predictions=[1, None, 3, 4])
    np.testing.assert_array_equal(found.loss, [0.5, np.nan, 0, 0])
    with pytest.warns(ck.DataWarning, match="spelt alike"):
        ck.failures(DATA, labels=PETS, predictions=["Dog", "Cat", "Dog", "Dog"])
