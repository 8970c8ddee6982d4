import numpy as np
import pandas as pd
import polars as pl
import pytest

import critickit as ck
from critickit.data.reading import read_roles
from critickit.report import Report
from critickit.slices.predictions import read_predictions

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
        ([1, 5, 9, 9], [999, 5, 9, 1], [1, 0, 0, 1], "class is wrong"),
        ([1, 5, 9, 9], [2, 6, 8, 1], [1, 1, 1, 8], "absolute error"),
        (PETS, ["Dog", "Cat ", "CAT", "Dog"], [0, 0, 1, np.nan], "class is wrong"),
        (["1%", "5%", "9%", "9%"], ["9%", "5%", "9%", "1%"], [1, 0, 0, 1], "class is wrong"),
        ([1.5, 2, None, 4], [1, 2.5, 3, 4], [0.5, 0.5, np.nan, 0], "absolute error"),
        (PETS, CHANCES, OF_PETS, "true class"),
        (PETS, list(CHANCES), OF_PETS, "true class"),
        (PETS, pd.Series(list(CHANCES)), OF_PETS, "true class"),
        (PETS, pd.DataFrame(CHANCES[:, ::-1], columns=["dog", "cat"]), OF_PETS, "true class"),
        ([7, 3, 7, None], pl.DataFrame(CHANCES, ["3", "7"]), OF_PETS, "true class"),
        ([1, 0, 1, None], pd.DataFrame(CHANCES), OF_PETS, "true class"),
        ([True, False, True, None], CHANCES[:, 1], OF_PETS, "true class"),
        ([2, 1, 2, None], CHANCES[:, 1], OF_PETS, "probability of 2"),
        ([1, -1, 1, None], CHANCES[:, 1], OF_PETS, "probability of 1"),
        (PETS, CHANCES[:, 1], OF_PETS, "probability of 'dog'"),
        (PETS, pd.Series(CHANCES[:, 0], name="cat"), OF_PETS, "probability of 'cat'"),
        (PETS, 100 * CHANCES, OF_PETS, "per cent chance of each of 'cat', 'dog'"),
        ([1, 0, 1, None], 100 * CHANCES[:, 1], OF_PETS, "per cent chance of 1"),
        (PETS, np.log(CHANCES + 0.01), [0, 0, 1, np.nan], "score of each"),
        (PETS, [3.1, -4.2, -0.5, 1], [0, 0, 1, np.nan], "score of 'dog'"),
        ([1, 0] * 2, [3.1, -4.2, -0.5, -2.5], [0, 0, 1, 0], "score of 1"),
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
        (PETS, pd.Series(["dog"] * 4, [3, 2, 1, 7]), "index of predictions"),
        (PETS, pd.DataFrame(CHANCES, columns=["cat", "emu"]), "for the labels 'dog'"),
        (PETS, np.full((4, 4), 0.25), "cannot be matched"),
        (PETS, CHANCES * 3, "sum to 1"),
        (PETS, [0, 1, 1, 0], "labels holds classes .* predictions holds numbers"),
        ([1.5, 2, 3, 4], ["dog"] * 4, "Classes cannot be set against numbers"),
        ([True, False] * 2, [0.2, 7, 1, 0], "runs from 0 to 7"),
        (PETS, [1.05, -0.1, 0.7, 0.2], "as no probabilities or logits do"),
        ([1, 0] * 2, [797, 512, 655, 430], "runs from 430 to 797"),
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


def test_missing_predictions_and_other_classes_are_warned_of():
    with pytest.warns(ck.DataWarning, match="no loss for 1 labelled row"):
        found = ck.failures(DATA, labels=[1.5, 2, 3, 4], predictions=[1, None, 3, 4])
    np.testing.assert_array_equal(found.loss, [0.5, np.nan, 0, 0])
    with pytest.warns(ck.DataWarning, match="spelt alike"):
        ck.failures(DATA, labels=PETS, predictions=["chien", "chat", "chien", "chien"])


def read(labels, predictions, **options):
    columns = read_roles(None, {"labels": labels, "predictions": predictions}).roles
    return read_predictions(*columns["labels"], columns["predictions"], Report(), **options)


@pytest.mark.parametrize("classes", [2, 3, 5, 10, 100])
@pytest.mark.parametrize("mistake", ["any class", "the next", "a new code", "one pair"])
def test_whole_numbers_whose_errors_fall_anywhere_are_classes(classes, mistake):
    random = np.random.default_rng(0)
    labels = random.integers(classes, size=2000)
    other = {
        "any class": random.integers(classes, size=2000),
        "the next": (labels + 1) % min(classes, 10),
        "a new code": 999,
        "one pair": np.where(labels == 0, 1, labels),
    }[mistake]
    assert read(labels, np.where(random.random(2000) < 0.3, other, labels)).kind == "classes"


@pytest.mark.parametrize("skill", [0, 0.3, 1])
@pytest.mark.parametrize("level", [0.7, 5, 500])
def test_whole_numbers_whose_errors_cluster_near_the_truth_are_counts(level, skill):
    random = np.random.default_rng(0)
    rate = level * random.gamma(6, 1 / 6, 2000)
    guess = skill * rate + (1 - skill) * level
    assert read(random.poisson(rate), guess.round()).kind == "numbers"


def test_ratings_that_are_one_off_are_counts_unless_the_user_says_otherwise():
    random = np.random.default_rng(0)
    stars = random.integers(1, 6, 500)
    guess = np.clip(stars + random.choice([-1, 0, 0, 0, 1], 500), 1, 5)
    assert read(stars, guess).kind == "numbers"
    assert read(stars, guess, as_numbers=False).kind == "classes"


RISKS = ["low", "medium", "high"]
CODES = np.arange(300) % 3
IN_ORDER = np.random.default_rng(0).dirichlet([1, 1, 1], 300) * 0.6 + 0.4 * np.eye(3)[CODES]


@pytest.mark.parametrize("columns", [[0, 1, 2], [2, 0, 1]], ids=["its own", "sorted"])
def test_an_ordered_category_gives_the_order_of_an_array(columns):
    labels = pd.Series(pd.Categorical.from_codes(CODES, RISKS, ordered=True))
    errors = read(labels, IN_ORDER[:, columns]).errors
    np.testing.assert_allclose(errors, 1 - IN_ORDER[np.arange(300), CODES])


def test_columns_in_another_order_are_refused_with_the_order_that_fits():
    with pytest.raises(ValueError, match=r"columns=\['low', 'medium', 'high'\]"):
        read(np.array(RISKS)[CODES], IN_ORDER)
    with pytest.raises(ValueError, match="in the order 0, 2, 1"):
        read(CODES, IN_ORDER[:, [0, 2, 1]])
    with pytest.raises(ValueError, match="fits False"):
        read(CODES == 0, 1 - IN_ORDER[:, 0])
    with pytest.warns(ck.DataWarning, match="in the order 'medium', 'low', 'high'"):
        read(np.array(RISKS)[CODES], pd.DataFrame(IN_ORDER[:, [1, 0, 2]], columns=RISKS))


@pytest.mark.parametrize("classes", [2, 3, 10, 40])
def test_a_model_that_knows_nothing_is_not_refused(classes):
    random = np.random.default_rng(0)
    for _ in range(20):
        chances = random.dirichlet(np.ones(classes), 400)
        assert read(np.arange(400) % classes, chances).kind == "probabilities"
