"""Each row's loss, by the measure that suits the labels, and the words for a mean of it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import stats

from critickit.arguments import advice, counted, joined, listed
from critickit.core.arrays import Bools, Floats, Ints
from critickit.data.columns import Column
from critickit.data.formatting import figure, percent, percents_apart
from critickit.data.tables import Table
from critickit.report import Report
from critickit.slices.predictions import Predictions, read_predictions

Measure = Literal["error", "balanced", "absolute", "relative", "given"]
MEASURES: tuple[Measure, ...] = ("error", "balanced", "absolute", "relative")
#: A class is rare with under this much of an even share. With fewer rows it may be a slip.
RARE, FEWEST_OF_A_CLASS = 1 / 3, 10
#: More rare classes than this are judged together.
MOST_APART = 4
#: A range is wide if its 95th percentile is so many times its 5th, and errors grow with a quantity
#: if they rise at least as this power of it.
WIDE, GROWTH = 3, 1 / 3


@dataclass(frozen=True, eq=False)
class Stratum:
    """Rows whose losses are set against each other: all, or those of some true classes."""

    rows: Bools
    overall: float
    #: A clause that names these rows, such as " where churn is Yes". It is empty for all rows.
    where: str = ""
    rare: bool = False
    #: How many classes it holds, which is its weight in a balanced loss.
    classes: int = 1


@dataclass(frozen=True, eq=False)
class Losses:
    measure: Measure
    #: NaN where the label or the prediction is missing.
    values: Floats
    #: The model's output, which may be None if the user gave the loss.
    predictions: Predictions | None
    #: What a loss that the user worked out is called.
    name: str = "loss"

    @property
    def judged(self) -> Bools:
        return ~np.isnan(self.values)

    @property
    def overall(self) -> float:
        return float(np.nanmean(self.values))

    @property
    def of_classes(self) -> bool:
        return self.measure in ("error", "balanced")

    @property
    def is_share(self) -> bool:
        """Whether a mean loss is written in per cent."""
        return self.binary or self.of_classes or self.measure == "relative"

    @cached_property
    def binary(self) -> bool:
        """Whether a row is either right or wrong."""
        if self.predictions and self.measure != "given":
            return self.predictions.kind == "classes"
        return bool(np.isin(self.values[self.judged], (0, 1)).all())

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The least and the most that a loss can be."""
        if self.of_classes or self.binary:
            return 0, 1
        return (-np.inf if np.nanmin(self.values) < 0 else 0), np.inf

    @cached_property
    def right(self) -> Bools:
        """The rows that the model got right: for a number, those with at most the median loss."""
        if self.predictions and self.of_classes:
            return np.asarray(self.predictions.predicted.values == self.predictions.labels.values)
        return np.asarray(self.values <= (0 if self.binary else np.nanmedian(self.values)))

    @cached_property
    def strata(self) -> list[Stratum]:
        """A single stratum or, if balanced, each rare class (rarest first) and then the rest."""
        if not (self.predictions and self.measure == "balanced"):
            return [Stratum(np.ones(len(self.values), bool), self.overall)]
        labels = self.predictions.labels
        counts = labels.take(self.judged).counts
        present = [code for code in np.argsort(counts, kind="stable").tolist() if counts[code]]
        rare = [code for code in present if _is_rare(counts)[code]]
        apart = rare or present
        sets = [[code] for code in apart] if len(apart) <= MOST_APART else [apart]
        strata = []
        for codes in filter(None, [*sets, present[len(apart) :]]):
            rows = np.isin(labels.codes, codes)
            mean = float(np.nanmean(self.values[rows]))
            others = [each for each in present if each not in codes]
            where = _where(self.predictions, codes, others)
            strata.append(Stratum(rows, mean, where, codes[0] in rare, len(codes)))
        return strata

    def take(self, rows: Ints) -> "Losses":
        predictions = self.predictions and self.predictions.take(rows)
        return replace(self, values=self.values[rows], predictions=predictions)

    @property
    def meaning(self) -> str:
        """What each row's loss is, in a sentence."""
        if self.measure == "given":
            return "The loss is the one that was given."
        if not self.of_classes:
            share = ", as a share of the true value" * (self.measure == "relative")
            return f"The loss is the absolute error{share}."
        own = "one minus the probability of the true class"
        if self.binary:
            own = "1 where the predicted class is wrong, and 0 where it is right"
        balanced = " It is balanced: each true class counts alike, however rare it is."
        return f"The loss is {own}." + balanced * (self.measure == "balanced")

    @property
    def summary(self) -> str:
        """How the model does in all rows, or in each class that is judged on its own."""
        phrases = [self.phrase(self.texts(each.overall)[0], each) for each in self.strata]
        verbs = {"wrong": "is ", "off": "is ", "a": "has "}
        first, *others = (verbs.get(each.split()[0], "") + each for each in phrases)
        average = " on average" * (not self.of_classes and self.measure != "given")
        return f"The model {first}{average}." + (f" It {joined(others)}." if others else "")

    def texts(self, *means: float) -> list[str]:
        """Format mean losses. Percentages get enough digits to tell them from the last one."""
        if not self.is_share:
            return list(map(figure, means))
        return [
            f"{figure(100 * each, 2)}%" if each < 0.01 else percents_apart([each, means[-1]])[0]
            for each in means
        ]

    def phrase(self, mean: str, stratum: Stratum, count: int = 0) -> str:
        """What the model does, such as "wrong in 41%", in some rows of a stratum.

        A class's rows may be very few, so their ``count`` is said if it is given.
        """
        rows = f"the {counted(count, 'row')}" if count else "the rows"
        where = stratum.where
        if self.measure == "given":
            return f"a mean {self.name} of {mean}"
        if not self.of_classes:
            return f"off by {mean}"
        if not self.binary:
            among = f" in {rows}" * bool(count and where)
            return f"gives the wrong class a probability of {mean}{among}{where}"
        verb = "misses" if stratum.rare else "wrong in"
        return f"{verb} {mean}{where and f' of {rows}'}{where}"

    def outcome(self, row: int) -> str:
        """Describe one row's result, such as "churn is Yes, and the model says No"."""
        if not (model := self.predictions):
            return f"the {self.name} is {figure(self.values[row])}"
        label, said = (each.text(each.values[row]) for each in (model.labels, model.predicted))
        sure = "" if model.confidence is None else f" ({percent(model.confidence[row])} sure)"
        return f"{model.title} is {label}, and the model says {said}{sure}"


def measure_of(loss: Any, table: Table, roles: Mapping[str, Any]) -> Measure | None:
    """The measure that ``loss=`` asks for. A column of that name wins only without predictions."""
    if loss is None:
        return None
    if not isinstance(loss, str) or (loss in table.all_names and roles["predictions"] is None):
        return "given"
    if loss in MEASURES:
        return MEASURES[MEASURES.index(loss)]
    if loss in table.all_names or table.is_coordinate(loss):
        return "given"
    choices = [*MEASURES, *(table.all_names if table.has_names else ())]
    raise ValueError(f"loss={loss!r} is neither a measure nor a column. {advice(loss, choices)}")


def read_losses(table: Table, measure: Measure | None, report: Report) -> Losses:
    """Compute the losses from the table's ``labels`` and ``predictions``, or read its ``loss``."""
    labels, columns = table.role("labels"), table.roles.get("predictions", [])
    predictions = None
    if labels and columns:
        as_numbers = None if measure in (None, "given") else measure in ("absolute", "relative")
        predictions = read_predictions(labels, columns, report, as_numbers=as_numbers)
    if given := table.role("loss"):
        losses = _given(given, predictions)
    elif predictions:
        losses = _measured(predictions, measure or _suitable(predictions), report)
        if (lacking := np.isnan(predictions.errors) & ~predictions.labels.missing).any():
            report.warn(
                "no prediction",
                f"There is no loss for {counted(int(lacking.sum()), 'labelled row')}, whose "
                "prediction is missing or is no number: fill those in to have them count.",
                table.index.positions[lacking],
            )
    else:
        raise ValueError(
            "A model's failures need both labels= and predictions=, or each row's loss as loss=."
        )
    report.note(losses.meaning)
    return losses


def _given(column: Column, predictions: Predictions | None) -> Losses:
    if column.kind not in ("number", "boolean") and not column.missing.all():
        raise ValueError(f"loss must hold one number for each row, not {column.kind} values.")
    if column.strays:
        rows = np.flatnonzero(~column.strays.missing)
        raise ValueError(
            f"loss is infinite, or no number, in {counted(len(rows), 'row')}, first at position "
            f"{rows[0]} ({column.written(rows[0])}). Cap it, or leave a gap to pass over a row."
        )
    if column.missing.all():
        raise ValueError("loss holds only missing values.")
    name = column.name if isinstance(column.name, str) else "loss"
    return Losses("given", column.values, predictions, name)


def _measured(predictions: Predictions, measure: Measure, report: Report) -> Losses:
    errors = predictions.errors
    if (predictions.kind == "numbers") != (measure in ("absolute", "relative")):
        others = MEASURES[2:] if predictions.kind == "numbers" else MEASURES[:2]
        raise ValueError(
            f"loss={measure!r} does not suit predictions that are {predictions.kind}. "
            f"Choose from {listed(others)}."
        )
    if measure == "relative":
        sizes = abs(predictions.labels.values)
        if zeros := int(np.sum((sizes == 0) & ~np.isnan(errors))):
            report.note(
                f"Passed over {counted(zeros, 'label')} of 0, which no error is a share of."
            )
        errors = errors / np.where(sizes > 0, sizes, np.nan)
    if np.isnan(errors).all():
        usable = "label other than 0" if measure == "relative" else "label"
        raise ValueError(f"No row has both a {usable} and a prediction, so none can be judged.")
    return Losses(measure, errors, predictions)


def _suitable(predictions: Predictions) -> Measure:
    judged = predictions.take(np.flatnonzero(~np.isnan(predictions.errors)))
    if judged.kind == "numbers":
        return "relative" if _errors_grow(judged) else "absolute"
    counts = judged.labels.counts
    return "balanced" if (counts[_is_rare(counts)] >= FEWEST_OF_A_CLASS).any() else "error"


def _is_rare(counts: Ints) -> Bools:
    return np.asarray(counts * np.count_nonzero(counts) < RARE * counts.sum())


def _errors_grow(judged: Predictions) -> bool:
    """Whether the labels are positive and span a wide range, and the errors grow with them."""
    truth, predicted, errors = judged.labels.values, judged.predicted.values, judged.errors
    if not truth.size:
        return False
    least, low, high = np.quantile(truth, [0.01, 0.05, 0.95])
    # Errors that exceed the labels show that those come too near zero for a ratio to mean much.
    if least <= 0 or high < WIDE * low or np.mean(errors[truth > 0] / truth[truth > 0]) > 1:
        return False
    erring = pd.DataFrame({"size": predicted, "error": errors}).query("size > 0 and error > 0")
    tenths = erring.groupby(erring["size"].rank() * 10 // (len(erring) + 1))
    sizes, typical = np.log(tenths.median().to_numpy().T)
    # Siegel's repeated medians, so that the very failure that is sought cannot bend the line.
    return len(sizes) > 2 and bool(stats.siegelslopes(typical, sizes).slope >= GROWTH)


def _where(model: Predictions, codes: list[int], others: list[int]) -> str:
    """A clause that names some classes or, where that is shorter, the others."""
    name, labels = model.title, model.labels
    if not others:
        return ""
    if len(codes) <= len(others):
        return f" where {name} is {joined(map(labels.text, codes), MOST_APART, 'or')}"
    return f" where {name} is not {joined(map(labels.text, others), MOST_APART, 'or')}"
