"""A model's output, read as classes, numbers or probabilities, and set against the labels."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from critickit.arguments import listed
from critickit.core.arrays import Floats, Ints
from critickit.data import usable
from critickit.data.columns import Column
from critickit.data.formatting import column_title, figure, value_text
from critickit.data.new_rows import match_classes
from critickit.report import Report

#: Whole numbers with more values than this are no classes, unless a quarter are hit exactly.
FEW_CLASSES = 20
#: How far rounding may take the sum of a row's probabilities from 1.
ROUNDING = 0.05
#: In standard errors: how much better other classes must fit the columns of probabilities.
BETTER_ORDER = 4
Kind = Literal["classes", "numbers", "probabilities"]
_NAME_THEM = "as in pandas.DataFrame(probabilities, columns={})."


@dataclass(frozen=True, eq=False)
class Predictions:
    kind: Kind
    labels: Column
    #: The number, or the likeliest class.
    predicted: Column
    #: 0 or 1, the distance, or the probability of the other classes. NaN where either is missing.
    errors: Floats
    #: The probability of the likeliest class, if that is known.
    confidence: Floats | None = None

    @property
    def title(self) -> str:
        """The name that sentences use for the labels."""
        return "the label" if self.labels.name == "labels" else column_title(self.labels.name)

    def take(self, rows: Ints) -> "Predictions":
        labels, predicted = self.labels.take(rows), self.predicted.take(rows)
        confidence = None if self.confidence is None else self.confidence[rows]
        return Predictions(self.kind, labels, predicted, self.errors[rows], confidence)


def read_predictions(
    labels: Column, columns: list[Column], report: Report, *, as_numbers: bool | None = None
) -> Predictions:
    """Read a model's output as classes, numbers or probabilities, and score it against the labels.

    ``as_numbers`` says whether one column of numbers is a quantity. None works that out.
    """
    if labels.missing.all():
        raise ValueError("labels holds only missing values, so no prediction can be judged.")
    for column in columns:
        if column.fault:
            raise ValueError(f"predictions holds {column.fault[0]}. {column.fault[1]}")
        if column.missing.all():
            raise ValueError("predictions holds only missing values.")
    given, *others = [part for column in columns for part in column.coordinates()]
    if others:
        return _of_columns(labels, [given, *others], report)
    # Text such as "10%" or "2024-03" is a class if the labels have it, whatever else it could be.
    if given.typed.has_levels and (_places(given.typed.levels, labels.levels) >= 0).all():
        return _of_classes(labels, given.typed, report)
    if given.has_levels:
        return _of_classes(labels, given, report)
    if given.kind == "boolean":
        return _of_classes(labels, replace(given, levels=(False, True)), report)
    if given.kind != "number":
        raise ValueError(
            f"predictions must hold classes, numbers or probabilities, not {given.kind} values."
        )
    return _of_numbers(labels, given, report, as_numbers)


def _of_numbers(
    labels: Column, given: Column, report: Report, as_numbers: bool | None
) -> Predictions:
    values, (codes, numbers) = given.values, pd.factorize(given.values)
    whole = not (numbers % 1).any()
    if len(labels.levels) == 2 and not as_numbers:
        probabilities = not whole and (abs(numbers - 0.5) <= 0.5).all()
        if probabilities or (len(numbers) > 2 and _are_scores(labels, values)):
            return _of_one_score(labels, given, report)
    truth, flags = _as_numbers(labels), isinstance(labels.levels[0], bool)
    if not truth or (flags and not np.isin(numbers, (0, 1)).all()):
        raise ValueError(
            f"labels holds classes ({listed(labels.levels)}), but predictions holds numbers. Pass "
            "the predicted classes, or a column of probabilities for each class."
        )
    if as_numbers is None:
        as_numbers = not whole or _are_counts(truth.values, values)
    if not as_numbers and (whole or np.isin(numbers, truth.values).all()):
        classes = np.where(given.missing, np.nan, codes)
        return _of_classes(labels, Column("", "category", classes, tuple(numbers.tolist())), report)
    return Predictions(
        "numbers", truth, replace(given, name="predicted"), abs(values - truth.values)
    )


def _are_scores(labels: Column, predicted: Floats) -> bool:
    """Whether predictions are scores: the two labels are not numbers, or most lie far from them."""
    if isinstance(labels.levels[0], bool) or not (truth := _as_numbers(labels)):
        return True
    errors, apart = abs(predicted - truth.values), np.ptp(truth.values[~truth.missing])
    return bool(np.sum(errors > apart) > np.sum(errors <= apart))


def _are_counts(truth: Floats, predicted: Floats) -> bool:
    """Whether whole numbers are counts, whose errors cluster near the truth, and not codes."""
    judged = ~np.isnan(truth + predicted)
    truth, predicted = truth[judged], predicted[judged]
    values, wrong = np.unique(truth), truth != predicted
    if (values % 1).any() or np.isin(np.unique(predicted), values).sum() * 2 < len(set(predicted)):
        return True
    if len(values) < 3 or not wrong.any():
        return False
    if len(values) > FEW_CLASSES and wrong.mean() > 3 / 4:
        return True
    # Squared distances in rank: of the mistakes made, and of two values that are drawn at random.
    pairs = np.searchsorted(values, [truth[wrong], predicted[wrong]])
    made, steps = np.mean(np.diff(pairs, axis=0) ** 2), np.arange(1.0, len(values))
    chance = np.average(steps**2, weights=steps[::-1])
    spread = np.sqrt(np.average((steps**2 - chance) ** 2, weights=steps[::-1]))
    # One pair of classes that is often confused is one piece of evidence, and not many.
    different = np.exp(stats.entropy(np.unique(pairs, axis=1, return_counts=True)[1]))
    clear = chance - made > 2 * spread / np.sqrt(different)
    return bool(made < chance / 2 and (clear or wrong.mean() > 1 / 2))


def _as_numbers(labels: Column) -> Column | None:
    if not all(isinstance(each, Real) for each in labels.levels):
        return usable.as_numbers(labels)
    values = labels.mapped(np.array(labels.levels, np.float64))
    return Column(labels.name, "number", np.where(np.isinf(values), np.nan, values))


def _of_classes(labels: Column, given: Column, report: Report) -> Predictions:
    predicted = _among(labels, given)
    if (predicted.codes[~predicted.missing] >= len(labels.levels)).all():
        if isinstance(labels.levels[0], str) != isinstance(given.levels[0], str):
            raise ValueError(
                f"labels holds {listed(labels.levels)}, but predictions holds "
                f"{listed(given.levels)}. Classes cannot be set against numbers: pass both in the "
                "same terms."
            )
        report.warn(
            "other classes",
            f"No predicted class ({listed(given.levels)}) is among the labels "
            f"({listed(labels.levels)}): check that they are spelt alike.",
        )
    return Predictions("classes", labels, predicted, _mistakes(labels, predicted))


def _of_one_score(labels: Column, given: Column, report: Report) -> Predictions:
    """Read one column as a binary score: for the class it is named after, or else the greater."""
    low, high = np.nanmin(given.values), np.nanmax(given.values)
    # The two classes' logits sum to 0, their probabilities to 1, and their per cents to 100.
    # A linear model's "probabilities" also dip below 0, but only just.
    signed = low < 0 < high and np.nanmean(abs(given.values - given.values.clip(0, 1))) > 0.1
    forms = {0: signed, 1: low >= 0 and high <= 1, 100: low >= 0 and 50 < high <= 100}
    if (total := next((total for total, fits in forms.items() if fits), None)) is None:
        raise ValueError(
            f"labels holds two classes, but predictions runs from {figure(low)} to {figure(high)}, "
            "as no probabilities or logits do. Pass the predicted classes or, for a quantity, "
            "loss='absolute'."
        )
    table, form = _as_probabilities(np.column_stack([total - given.values, given.values]))
    if isinstance(given.name, str) and (own := _places([given.name], labels.levels)[0]) >= 0:
        names = [labels.levels[1 - own], labels.levels[own]]
    else:
        names = _usual_order(labels, table)
        if better := _better_order(labels, table, names):
            raise ValueError(
                f"predictions was read as the {form} of {names[1]!r}, but it fits {better[1]!r}. "
                f"If that is what it holds, name it so: pandas.Series(predictions, "
                f"name={str(better[1])!r})."
            )
    report.note(f"Read predictions as the {form} of {names[1]!r}.")
    return _of_table(labels, table, names, form)


def _of_columns(labels: Column, columns: list[Column], report: Report) -> Predictions:
    if any(each.kind not in ("number", "boolean") for each in columns):
        raise ValueError("predictions has several columns, which must be numbers: probabilities.")
    table, form = _as_probabilities(np.column_stack([each.values for each in columns]))
    names: list[Hashable] = [each.name for each in columns]
    # The reader numbers an array's columns.
    if unnamed := all(str(name).endswith(f"[{place}]") for place, name in enumerate(names)):
        names = _usual_order(labels, table)
    if unnamed or form != "probability":
        report.note(f"Read the columns of predictions as the {form} of each of {listed(names)}.")
    if lacking := np.array(labels.levels, object)[_places(labels.levels, names) < 0].tolist():
        raise ValueError(
            f"predictions has no column of probabilities for the labels {listed(lacking)}. Its "
            f"columns are {listed(names)}: name each after its class, "
            + _NAME_THEM.format("model.classes_")
        )
    if better := _better_order(labels, table, names):
        misfit = (
            f"The columns of predictions were read as {listed(names)}, but they fit the labels in "
            f"the order {listed(better)}: name them, {_NAME_THEM.format(better)}"
        )
        if unnamed:
            raise ValueError(misfit)
        report.warn("class order", misfit)
    return _of_table(labels, table, names, form)


def _as_probabilities(table: Floats) -> tuple[Floats, str]:
    """Convert probabilities, per cents or signed scores to probabilities, and name the form."""
    if (table < 0).any():
        return special.softmax(table, axis=1), "score"
    sums = table.sum(axis=1)
    whole, form = (100, "per cent chance") if (sums > 50).any() else (1, "probability")
    if (faulty := np.abs(sums / whole - 1) > ROUNDING).any():
        raise ValueError(
            "predictions has several columns, which must be logits, or probabilities that sum to "
            f"1, but those at position {faulty.argmax()} are "
            f"{listed(map(float, table[faulty.argmax()]))}."
        )
    return table / whole, form


def _of_table(labels: Column, table: Floats, names: list[Any], form: str) -> Predictions:
    """Score a table of class probabilities against the labels.

    Signed scores may be logits or an SVM's margins, so only the class that they choose is used.
    """
    best = table.max(axis=1)
    likeliest = np.where(np.isnan(best), np.nan, table.argmax(axis=1))
    predicted = _among(labels, Column("", "category", likeliest, tuple(names)))
    if form == "score":
        return Predictions("classes", labels, predicted, _mistakes(labels, predicted))
    own = table[np.arange(len(table)), _places(labels.levels, names)[labels.codes]]
    errors = np.where(labels.missing | np.isnan(best), np.nan, (1 - own).clip(0, 1))
    return Predictions("probabilities", labels, predicted, errors, best)


def _mistakes(labels: Column, predicted: Column) -> Floats:
    """The zero-one loss, which is NaN where either class is missing."""
    return np.asarray(np.sign(abs(predicted.values - labels.values)))


def _usual_order(labels: Column, table: Floats) -> list[Any]:
    """Guess the class of each column: an ordered category's own order, or else sorted order.

    scikit-learn sorts the classes even of an ordered category.
    """
    own = [list(labels.order), [each for each in labels.order if each in labels.levels]]
    usual = [*own, sorted(labels.levels, key=lambda each: (isinstance(each, str), each))]
    if not (orders := [each for each in usual if len(each) == table.shape[1]]):
        raise ValueError(
            f"predictions has {table.shape[1]:,} columns of probabilities, which cannot be matched "
            f"to the labels' classes: {listed(labels.levels)}. Name them, "
            + _NAME_THEM.format("model.classes_")
        )
    return next((each for each in orders if not _better_order(labels, table, each)), orders[0])


def _better_order(labels: Column, table: Floats, names: list[Any]) -> list[Any]:
    """The columns' names in the order that fits the labels best, if it clearly beats this one."""
    rows = pd.DataFrame(table).assign(label=labels.values).dropna()
    if rows.empty:
        return []
    means, sizes = rows.groupby("label").mean(), rows.groupby("label").size().to_numpy()
    places = _places(labels.levels, names)[means.index.astype(int)]
    # Each class's mean in the column of each class, which should be highest on the diagonal.
    fit = means.to_numpy()[:, places]
    best = optimize.linear_sum_assignment(fit.T, maximize=True)[1]
    if not (moved := np.flatnonzero(fit[best, np.arange(len(fit))] != fit.diagonal())).size:
        return []
    errors = np.nanstd(table[:, places], axis=0) * np.sqrt(1 / sizes + 1 / sizes[best])
    if np.median((fit[best[moved], moved] - fit[moved, moved]) / errors[moved]) < BETTER_ORDER:
        return []
    swaps = dict(zip(places, places[best], strict=True))
    return [names[swaps.get(place, place)] for place in range(len(names))]


def _among(labels: Column, given: Column) -> Column:
    """Recode predicted classes with the labels' codes. Classes that no label has come last."""
    codes = _places(given.levels, labels.levels)
    others = [level for level, code in zip(given.levels, codes, strict=True) if code < 0]
    codes[codes < 0] = len(labels.levels) + np.arange(len(others))
    return Column(
        "predicted", "category", given.mapped(codes.astype(float)), (*labels.levels, *others)
    )


def _places(wanted: Sequence[Any], classes: Sequence[Any]) -> Ints:
    """The index of each wanted class in ``classes``, or −1. "1" matches 1, and "Cat" "cat"."""
    places = np.fmax(
        match_classes(classes, wanted),
        match_classes(list(map(value_text, classes)), list(map(value_text, wanted))),
    )
    return np.nan_to_num(places, nan=-1).astype(np.intp)
