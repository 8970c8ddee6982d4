"""``failures`` against a decision tree on hidden rows, its false alarms, coverage, and speed."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeRegressor

from benchmarks.audit import real_table, standardised
from benchmarks.measure import measure
from critickit import DataWarning, Selection, failures
from critickit.core.arrays import Bools, Floats

#: Each table with its label. Text is classified, and numbers are regressed.
TUNED_ON = """modeldata/mlc_churn:churn modeldata/credit_data:Status modeldata/attrition:Attrition
    modeldata/wa_churn:churn ggplot2/diamonds:price AER/CPS1988:wage
    modeldata/concrete:compressive_strength ISLR/Wage:health_ins ISLR/OJ:Purchase
    carData/TitanicSurvival:survived AER/HMDA:deny modeldata/hpc_data:class Ecdat/Computers:price
    AER/HousePrices:price ISLR/College:Apps carData/Arrests:released"""
TUNED_LATER = """ISLR/Default:default AER/SmokeBan:smoker modeldata/stackoverflow:Salary
    mosaicData/SaratogaHouses:price carData/SLID:wages modeldata/lending_club:Class
    AER/HealthInsurance:insurance AER/NMES1988:visits modeldata/cells:class
    AER/CollegeDistance:score ggplot2/txhousing:median AER/Fertility:morekids"""
HELD_OUT = """modeldata/ames:Sale_Price openintro/loans_full_schema:interest_rate
    AER/CreditCard:card nycflights13/flights:arr_delay openintro/email:spam AER/DoctorVisits:visits
    Ecdat/Benefits:ui modeldata/Sacramento:price AER/RecreationDemand:ski Ecdat/Hedonic:mv
    carData/Chile:vote AER/SwissLabor:participation"""
TABLES = {"Tuned on": TUNED_ON, "Tuned on later": TUNED_LATER, "Held out": HELD_OUT}
MOST_ROWS = 10_000
WORST = 0.08
SEEDS = range(100, 103)


def predicted(table: pd.DataFrame, labels: "pd.Series[Any]", linear: bool) -> tuple[Floats, Any]:
    """The table as numbers, and a real model's out-of-fold predictions."""
    numbers = standardised(pd.get_dummies(table, dtype=float))
    if is_numeric_dtype(labels):
        model = Ridge() if linear else HistGradientBoostingRegressor(max_iter=40)
    else:
        model = LogisticRegression() if linear else HistGradientBoostingClassifier(max_iter=40)
    return numbers, cross_val_predict(model, numbers, labels, cv=KFold(3))


def lift(groups: list[Bools], loss: Floats, hidden: Bools) -> float:
    """The relative loss of the first 8% of the hidden rows, or of all that the groups hold."""
    room, rows, total = WORST * hidden.sum(), 0.0, 0.0
    for own in (loss[group & hidden] for group in groups):
        taken = min(len(own), room - rows)
        rows, total = rows + taken, total + taken * own.sum() / max(len(own), 1)
    return total / rows / loss[hidden].mean() if rows else 1


def on_hidden_rows(entry: str, linear: bool) -> dict[str, float]:
    name, label = entry.split(":")
    table = real_table(name, MOST_ROWS).dropna(subset=label, ignore_index=True)
    table = table.loc[:, [is_numeric_dtype(c) or c.nunique() <= 60 for _, c in table.items()]]
    labels = table.pop(label)
    numbers, guess = predicted(table, labels, linear)
    loss = np.asarray(abs(guess - labels) if guess.dtype == float else guess != labels, float)
    lifts = []
    for seed in SEEDS:
        hidden = np.random.default_rng(seed).permutation(len(table)) % 2 == 0
        plain = "absolute" if guess.dtype == float else "error"
        found = failures(table, labels=labels.mask(hidden), predictions=guess, loss=plain)
        ours = [found.in_group.values == number for number in found.group.values]
        tree = DecisionTreeRegressor(
            max_leaf_nodes=10, min_samples_leaf=max(10, len(table) // 100), random_state=0
        )
        means = tree.fit(numbers[~hidden], loss[~hidden]).predict(numbers)
        theirs = [means == mean for mean in np.unique(means)[::-1]]
        lifts.append([lift(ours, loss, hidden), lift(theirs, loss, hidden)])
    mine, trees = np.mean(lifts, axis=0)
    return {"rows": len(table), "critickit": mine, "tree": trees, "ratio": mine / trees}


def false_alarms(data: Any, trials: int = 50) -> dict[str, int]:
    """Errors that have nothing to do with the data's 1,000 rows."""
    random, zeros, alarms = np.random.default_rng(0), np.zeros(1000), {}
    rare, sizes = np.arange(1000) % 10 == 0, random.lognormal(size=1000)
    kinds: dict[str, Callable[[], tuple[Any, Any]]] = {
        "error": lambda: (zeros, random.random(1000) < 0.2),
        "error, rare": lambda: (zeros, random.random(1000) < 0.02),
        "balanced": lambda: (rare, random.random(1000) < np.where(rare, 0.6, 0.05)),
        "absolute": lambda: (zeros, random.random(1000)),
        "absolute, heavy-tailed": lambda: (zeros, random.standard_t(2, 1000)),
        "relative": lambda: (sizes, sizes * random.lognormal(0, 0.3, 1000)),
    }
    for kind, draw in kinds.items():
        pairs, loss = (draw() for _ in range(trials)), kind.split(",")[0]
        runs = (failures(data, labels=y, predictions=guess, loss=loss) for y, guess in pairs)
        alarms[kind] = sum(found.sizes["group"] > 0 for found in runs)
    return alarms


def planted(rows: int, numbers: bool, trials: int) -> dict[str, float]:
    """One group with three times the loss, among ten columns of noise. Its true loss is known."""
    random, scores = np.random.default_rng(0), []
    for _ in range(trials):
        table = pd.DataFrame(random.normal(size=(rows, 10))).add_prefix("noise ")
        table = table.assign(plan=random.choice(list("abc"), rows), age=random.choice(72, rows))
        truth = np.where((table.plan == "a") & (table.age < 24), 0.45, 0.15)
        loss = random.exponential(truth) if numbers else random.random(rows) < truth
        if (found := failures(table, loss=loss)).sizes["group"]:
            first, true = found.sel(group=0), truth[found.in_group.values == 0].mean()
            idle = any("noise" in text for text in found.text.values)
            scores.append([idle, found.sizes["group"] > 1, first.low <= true <= first.high])
    means = zip(("idle condition", "several", "covered"), np.mean(scores, axis=0), strict=True)
    return {"found": len(scores) / trials, **dict(means)}


def unseen_digit(digit: int, styles: int = 1) -> dict[str, float]:
    """How well the first group matches a digit that a model was trained without, or else the one
    of its styles whose lack hurts the model most."""
    pixels, labels = load_digits(return_X_y=True)
    train, test = np.array_split(np.random.default_rng(0).permutation(len(labels)), 2)
    style = KMeans(styles, n_init=3, random_state=0).fit(pixels[labels == digit]).predict(pixels)
    runs = []
    for each in range(styles):
        unseen = (labels == digit) & (style == each)
        known = train[~unseen[train]]
        guess = KNeighborsClassifier().fit(pixels[known], labels[known]).predict(pixels[test])
        runs.append(((guess != labels[test])[unseen[test]].mean(), unseen[test], guess))
    wrong, unseen, guess = max(runs, key=lambda run: run[0])
    first = failures(pixels[test], labels=labels[test], predictions=guess).in_group.values == 0
    precision = (first & unseen).sum() / max(first.sum(), 1)
    return {"wrong": wrong, "precision": precision, "recall": first[unseen].mean()}


def coverage(colour: str) -> dict[str, float]:
    diamonds = real_table("ggplot2/diamonds", 7000)
    known, new = diamonds[:5000].query("color != @colour"), diamonds[5000:]
    covered, unseen = Selection(known).neighbours(new).coverage.values, new.color == colour
    return {
        "at most 0.05": (covered[~unseen] <= 0.05).mean(),
        "AUC": roc_auc_score(unseen, -covered),
    }


def at_scale(data: Floats) -> int:
    """Five groups, so that the search runs its whole length."""
    chance = 0.05 + 0.1 * (data[:, :6] > 1.5).sum(axis=1)
    wrong = np.random.default_rng(0).random(len(data)) < chance
    return failures(pd.DataFrame(data), labels=wrong & False, predictions=wrong).sizes["group"]


def speed() -> None:
    """Also on real tables with gaps and prose, where one column stands in for a prediction."""
    run = measure(at_scale, 100_000, 30)
    print(f"100,000 × 30, {run.answer} groups: {run.seconds:.1f} s, {run.megabytes:.0f} MB")
    for name, labels, predictions, sizes in [
        ("nycflights13/flights", "arr_delay", "dep_delay", (5000, 20_000, 80_000, 320_000)),
        ("dslabs/trump_tweets", "retweet_count", "favorite_count", (5000, 10_000, 20_000)),
    ]:
        for rows in sizes:
            table, started = real_table(name, rows), time.perf_counter()
            groups = failures(table, labels=labels, predictions=predictions).sizes["group"]
            print(f"{name}, {rows:,} rows, {groups} groups: {time.perf_counter() - started:.1f} s")


def show(title: str, rows: dict[Any, dict[str, float]]) -> None:
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    print(f"\n{title}\n{table.round(3).to_string()}", flush=True)


def main() -> None:
    warnings.simplefilter("ignore", DataWarning)
    speed()
    for title, names in TABLES.items():
        lifts = {each: on_hidden_rows(each, n % 2 == 0) for n, each in enumerate(names.split())}
        show(f"{title}: the loss of the worst 8% of the hidden rows, over the mean", lifts)
    for data in (real_table("modeldata/credit_data", 1000), load_digits().images[:1000]):
        print(f"\nFalse alarms in 50 trials on {data.shape}: {false_alarms(data)}")
    show("The first group, against an unseen digit", {d: unseen_digit(d) for d in range(10)})
    show("And against one of its three styles", {d: unseen_digit(d, 3) for d in range(10)})
    cases = [(600, False, 100), (600, True, 100), (2000, False, 50), (2000, True, 50)]
    show("A planted group, by rows, numbers and trials", {str(c): planted(*c) for c in cases})
    show("Coverage, with one colour of diamond unseen", {c: coverage(c) for c in "DEFGHIJ"})


if __name__ == "__main__":
    main()
