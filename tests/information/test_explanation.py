"""What is said of a chosen row, against the result and against counts made by hand."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import psi

from critickit.information.estimate import Estimate
from critickit.information.explanation.neighbourhood import COUNTS, Neighbourhood, sides_of
from critickit.information.explanation.words import chance, explanation, findings, footnotes
from critickit.information.inputs import EstimateOptions
from tests.information.data import quietly
from tests.information.panel_cases import GROUP, KINDS, RARE, X, Y


def estimated(x, y, given=None, lag=0, past=0, **options):
    arguments = {"x": x, "y": y, "given": given}
    return quietly(Estimate.read, arguments, None, EstimateOptions(**options), lag, past)


def neighbourhoods(estimate):
    sides = sides_of(estimate)
    return [Neighbourhood(estimate, sides, row) for row in range(len(estimate.sample.index))]


def said(around):
    return " ".join(explanation(around)["remarks"])


@pytest.mark.parametrize(("x", "y", "options"), KINDS.values(), ids=KINDS)
def test_the_counted_rows_and_the_formula_give_the_result(x, y, options):
    estimate = estimated(x, y, **options)
    for around in neighbourhoods(estimate)[::-2]:
        words = explanation(around)
        for key in words["legend"]:
            name, count = key["count"].split(" = ")
            if name != "k":
                assert around.counted[key["role"]].sum() == int(count)
                assert int(count) == estimate.local.counts[name][0, around.row]
        formula = "".join(term["sign"] + term["numbers"] for term in words["terms"]) or "0"
        nats = eval(formula.replace("−", "-"), {"ψ": psi, "ln": np.log})
        correction = estimate.local.correction
        written = 0 if correction is None else correction[0, around.row]
        three_digits = 1e-12 + 0.005 * abs(written)
        assert nats == pytest.approx(estimate.local.mi[0, around.row], abs=three_digits)


@pytest.mark.parametrize("estimator", ["ksg1", "ksg2"])
def test_a_count_that_differs_from_a_count_by_eye_has_its_remark(penguins, estimator):
    table = penguins[["flipper_length_mm", "body_mass_g"]].dropna()
    values, spread = table.to_numpy(int), table.std(ddof=0).to_numpy()
    remarked = 0
    for around in neighbourhoods(estimated(*values.T, estimator=estimator, textbook=True)):
        apart = np.abs(values - values[around.row]) / spread
        reach = apart[around.neighbours].max(axis=0)
        reach = reach if estimator == "ksg2" else [reach.max()] * 2
        others = np.delete(apart, around.row, axis=0)
        for name, distances, edge in zip(("n_x", "n_y"), others.T, reach, strict=True):
            inside, on_edge = (distances < edge).sum(), (distances == edge).sum()
            by_eye, count = inside + on_edge * (estimator == "ksg2"), around.counts[name]
            remark = f"{name} = {inside} inside + {count - inside} of {on_edge} on the edge"
            assert (remark in said(around)) == (count != by_eye)
            remarked += count != by_eye
    assert remarked > 100


def test_a_tie_is_laid_to_its_cause():
    def causes(x, **options):
        text = " ".join(map(said, neighbourhoods(estimated(x, Y, **options))))
        return set(re.findall("Jitter|Rounding|random order", text))

    assert causes(X) == causes(X, scale="rank") == set()
    assert causes(X.round(1)) == causes(X.round(1), given=GROUP) == {"Jitter"}
    assert causes(np.arange(150) / 10, scale="std") == {"Rounding"}
    assert causes(X.round(1), scale="rank") == {"random order"}


def test_a_row_is_told_its_cell_and_what_a_small_one_costs():
    *_, usual, lone, pair, _ = neighbourhoods(estimated(X, Y, pd.Series(RARE, name="kind")))
    assert "Its class, kind = c, holds 49 rows. Neighbours come from these alone." in said(usual)
    assert "kind = pair, holds 2 rows, so k is only 1 here" in said(pair)
    assert "adds exactly 0" in said(lone)
    assert explanation(lone)["terms"] == []

    first = neighbourhoods(estimated(pd.Series(X > 0, name="up"), Y, pd.Series(GROUP, name="g")))[0]
    size = (((X > 0) == (X[0] > 0)) & (GROUP == "a")).sum()
    assert f"cell of classes, up = {X[0] > 0}, g = a, holds {size} rows" in said(first)


def test_the_points_own_values_are_given_as_the_user_would_write_them():
    when = pd.Series(pd.date_range("2020-03-01 09:30", periods=150, tz="Europe/Paris"), name="when")
    words = explanation(neighbourhoods(estimated(when, -np.arange(150.0), GROUP))[1])
    assert [each["text"] for each in words["values"]] == ["2020-03-02 09:30:00+01:00", "−1", "b"]


def test_a_lagged_point_shows_the_values_that_were_paired():
    a, b = pd.Series(np.arange(150) + 1000, name="a"), pd.Series(np.arange(150), name="b")
    words = explanation(neighbourhoods(estimated(a, b, lag=3, past=1, textbook=True))[0])
    assert words["heading"] == "Point 3"
    values = {each["name"]: each["text"] for each in words["values"]}
    assert values == {"a[t−3]": "1000", "b": "3", "b[t−1]": "2"}


def test_the_p_value_is_put_in_words():
    related, unrelated = (estimated(X, y, permutations=19) for y in (Y, np.roll(Y, 70)))
    assert "none of 19 tries" in chance(related)
    as_high = (unrelated.summary["null_mi"] >= unrelated.summary["mi"]).sum()
    assert f" {as_high} of 19 tries" in chance(unrelated)
    assert "rarely gives" in findings(related)[-1]
    assert "could give" in findings(unrelated)[-1]
    assert findings(estimated(X, Y))[-1] == "It was not tested against chance."


def test_an_error_bar_says_what_it_leaves_out():
    assert footnotes(estimated(X, X + Y / 4)) == []
    assert "nothing of bias" in footnotes(estimated(X, Y, std_error=True))[0]


def test_every_count_has_marks():
    names = {name for x, y, each in KINDS.values() for name in estimated(x, y, **each).local.counts}
    assert names == COUNTS.keys()


def test_ksg2_names_the_rows_that_fix_its_rectangle():
    x, y = np.array([0.0, 3, 1, 20, 30]), np.array([0.0, 1, 2, 25, 40])
    first = neighbourhoods(estimated(x, y, k=2, estimator="ksg2"))[0]
    assert "Neighbour 1 fixes the rectangle’s width, and neighbour 2 its height." in said(first)
