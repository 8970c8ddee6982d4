import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import critickit as ck
from critickit.slices.significance import interval, z_score
from tests.failures.data import titles


def orders(seed, weak=0.0):
    """150 customers of 10 rows. Each has traits, and a level of loss that is luck."""
    random = np.random.default_rng(seed)
    people = pd.DataFrame(random.normal(size=(150, 3)), columns=["age", "income", "distance"])
    people["plan"] = random.choice(list("abc"), 150)
    level = random.normal(size=150) + weak * (people.plan == "a")
    table = people.assign(customer_id=np.arange(150), loss=level).loc[np.arange(1500) % 150]
    return table.assign(loss=np.exp(table.loss / 2 + random.normal(size=1500) / 4)).reset_index(
        drop=True
    )


def test_customers_are_found_and_their_luck_makes_no_group():
    runs = [ck.failures(orders(seed), loss="loss") for seed in range(10)]
    assert sum(found.sizes["group"] > 0 for found in runs) <= 1
    assert "150 groups, by 'customer_id'" in runs[0].notes
    assert any("a single set of them may still do badly" in found.notes for found in runs)
    assert ck.failures(orders(0), loss="loss", groups=False).sizes["group"] > 0


def test_a_true_group_of_customers_is_still_found_by_any_name():
    table = orders(0, weak=2)
    found = ck.failures(table, loss="loss")
    assert titles(found) == ["plan is a"]
    renamed = table.rename(columns={"customer_id": "who"})
    assert ck.failures(renamed, loss="loss", groups="who").text.item() == found.text.item()


def test_copies_do_not_confirm_each_other():
    random = np.random.default_rng(0)
    tables = (pd.DataFrame(random.random((300, 4)), columns=[*"abc", "loss"]) for _ in range(6))
    runs = [ck.failures(pd.concat([each] * 4, ignore_index=True), loss="loss") for each in tables]
    assert not any(found.sizes["group"] for found in runs)


def test_copies_are_found_though_each_has_its_own_prediction():
    random = np.random.default_rng(0)
    table = pd.concat([pd.DataFrame(random.random((300, 4)), columns=list("abcy"))] * 4)
    guess = 0.5 + random.normal(size=1200) / 100  # as from different folds
    found = ck.failures(table.reset_index(drop=True), labels="y", predictions=guess)
    assert "Took 900 rows for copies" in found.notes
    assert found.sizes["group"] == 0


def test_a_drifting_loss_makes_no_group_but_a_sudden_change_does():
    random, days = np.random.default_rng(0), pd.date_range("2020", periods=1461)
    for _ in range(5):
        drift = signal.lfilter([1], [1, -0.97], random.normal(size=(3, 1461)))
        table = pd.DataFrame({"heat": drift[0], "wind": drift[1], "loss": abs(drift[2])}, days)
        assert ck.failures(table, loss="loss").sizes["group"] == 0
    table = table.assign(loss=random.random(1461) + (days.year == 2023)).reset_index(names="day")
    assert titles(ck.failures(table, loss="loss", time="day")) == ["day 2023-01-01 or later"]


@pytest.mark.parametrize("size", [1, 5])
def test_the_p_value_is_that_of_dealing_out_whole_blocks(size):
    random = np.random.default_rng(0)
    own, marks = random.exponential(size=200), np.arange(200) < 20
    own[:20] += 0.5
    draws = random.permuted(np.tile(own, (20_000, 1)), axis=1)[:, :20].sum(axis=1)
    z = z_score(*(np.repeat(each, size) for each in (marks, own, np.arange(200))))
    assert stats.norm.sf(z) == pytest.approx(np.mean(draws >= own[:20].sum()), rel=0.25)


@pytest.mark.parametrize("size", [1, 5])
def test_the_interval_counts_each_block_once(size):
    wrong, blocks = np.arange(40) < 9, np.arange(40).repeat(size)
    wilson = stats.binomtest(9, 40).proportion_ci(method="wilson")
    assert interval(wrong.repeat(size) * 1.0, blocks, (0, 1)) == pytest.approx(tuple(wilson))
    signed = np.random.default_rng(0).normal(size=40)
    student = stats.ttest_1samp(signed, 0).confidence_interval()
    assert interval(signed.repeat(size), blocks, (-np.inf, np.inf)) == pytest.approx(tuple(student))
