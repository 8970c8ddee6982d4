"""Each row's loss, from its label and a prediction that is a class, a number or probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from critickit.arguments import counted, listed
from critickit.core.arrays import Bools, Floats, Ints
from critickit.data import conversions, texts
from critickit.data.columns import Column
from critickit.data.formatting import figure, percents_apart, value_text
from critickit.data.tables import Table
from critickit.report import Report

#: Whole numbers are classes if the labels have no more values than this, or most are hit exactly.
FEW_CLASSES = 20
#: How far rounding may take the sum of a row's probabilities from 1.
ROUNDING = 0.05
Kind = Literal["classes", "numbers", "probabilities"]
MEANINGS: dict[Kind, str] = {
    "classes": "1 where the predicted class is wrong, and 0 where it is right",
    "numbers": "the absolute error",
    "probabilities": "one minus the probability of the true class",
}


@dataclass(frozen=True, eq=False)
class Losses:
    kind: Kind
    #: NaN where the label or the prediction is missing.
    values: Floats
    labels: Column
    #: The number, or the likeliest class.
    predicted: Column
    #: The number, or the probability of that class.
    outputs: Floats

    @property
    def overall(self) -> float:
        return float(np.nanmean(self.values))

    @property
    def right(self) -> Bools:
        """A number counts as right if it is in the better half."""
        if self.kind == "numbers":
            return np.asarray(self.values <= np.nanmedian(self.values))
        return np.asarray(self.predicted.values == self.labels.values)

    def take(self, rows: Ints) -> "Losses":
        labels, predicted = self.labels.take(rows), self.predicted.take(rows)
        return Losses(self.kind, self.values[rows], labels, predicted, self.outputs[rows])

    def texts(self, *means: float) -> list[str]:
        """Mean losses, to be set against the overall one, which comes last."""
        if self.kind == "classes":
            return [percents_apart([each, self.overall])[0] for each in (*means, self.overall)]
        return [figure(each, 3 if self.kind == "numbers" else 2) for each in (*means, self.overall)]

    def phrase(self, mean: float) -> str:
        """Such as "wrong in 41%"."""
        forms = {"classes": "wrong in {}", "numbers": "off by {}", "probabilities": "a loss of {}"}
        return forms[self.kind].format(self.texts(mean)[0])


def read_losses(table: Table, report: Report) -> Losses:
    """From the table's ``labels`` and ``predictions``."""
    labels, columns = table.role("labels"), table.roles.get("predictions", [])
    if labels is None or not columns:
        raise ValueError("A model's failures need both labels= and predictions=.")
    if labels.missing.all():
        raise ValueError("labels holds only missing values, so no prediction can be judged.")
    for column in columns:
        if column.fault:
            raise ValueError(f"predictions holds {column.fault[0]}. {column.fault[1]}")
        if column.missing.all():
            raise ValueError("predictions holds only missing values.")
    columns = [part for column in columns for part in column.coordinates()]
    losses = _of_probabilities(labels, columns) if columns[1:] else _of_one(labels, columns[0])
    if np.isnan(losses.values).all():
        raise ValueError("No row has both a label and a prediction, so none can be judged.")
    report.note(f"The loss is {MEANINGS[losses.kind]}.")
    if (lacking := np.isnan(losses.values) & ~labels.missing).any():
        report.warn(
            "no prediction",
            f"There is no loss for {counted(int(lacking.sum()), 'labelled row')}, whose prediction "
            "or label is missing or is no number: fill those in to have them count.",
            table.index.positions[lacking],
        )
    if losses.kind == "classes" and (losses.predicted.codes >= len(labels.levels)).all():
        report.warn(
            "other classes",
            f"No predicted class ({listed(losses.predicted.levels[len(labels.levels) :])}) is "
            f"among the labels ({listed(labels.levels)}): check that they are spelt alike.",
        )
    return losses


def _of_one(labels: Column, given: Column) -> Losses:
    if given.has_levels:
        return _of_classes(labels, given)
    if given.kind == "boolean":
        return _of_classes(labels, replace(given, levels=(False, True)))
    if given.kind != "number":
        raise ValueError(
            f"predictions must hold classes, numbers or probabilities, not {given.kind} values."
        )
    truth, values = _as_numbers(labels), given.values
    codes, numbers = pd.factorize(values)
    few = len(labels.levels) <= FEW_CLASSES
    hit = 2 * np.sum(values == truth.values) > np.sum(~truth.missing)
    if (few or hit) and (numbers % 1 == 0).all() and np.isin(numbers, truth.values).all():
        classes = np.where(given.missing, np.nan, codes)
        return _of_classes(labels, Column("", "category", classes, tuple(numbers.tolist())))
    if set(labels.levels) == {0, 1} and ((numbers >= 0) & (numbers <= 1)).all():
        both = [Column(0, "number", 1 - values), Column(1, "number", values)]
        return _of_probabilities(labels, both)
    if isinstance(labels.levels[0], bool):
        raise _mixed_error(labels)
    predicted = replace(given, name="predicted")
    return Losses("numbers", np.abs(values - truth.values), truth, predicted, values[:, None])


def _as_numbers(labels: Column) -> Column:
    if all(isinstance(each, Real) for each in labels.levels):
        values = labels.mapped(np.array(labels.levels, np.float64))
        return Column(labels.name, "number", np.where(np.isinf(values), np.nan, values))
    if not texts.mostly_numbers(labels.levels):
        raise _mixed_error(labels)
    return conversions.Numbers().apply(labels)


def _mixed_error(labels: Column) -> ValueError:
    return ValueError(
        f"labels holds classes ({listed(labels.levels)}), but predictions holds numbers. Pass the "
        "predicted classes, or a column of probabilities for each class."
    )


def _of_classes(labels: Column, given: Column) -> Losses:
    predicted = _among(labels, given)
    known = predicted.codes[~predicted.missing] < len(labels.levels)
    if not known.any() and isinstance(labels.levels[0], str) != isinstance(given.levels[0], str):
        raise ValueError(
            f"labels holds {listed(labels.levels)}, but predictions holds {listed(given.levels)}. "
            "Classes cannot be set against numbers: pass both in the same terms."
        )
    wrong = np.sign(np.abs(predicted.values - labels.values))
    commonest = np.argsort(-predicted.counts, kind="stable")[:FEW_CLASSES]
    outputs = predicted.mapped(np.equal.outer(range(len(predicted.levels)), commonest) * 1.0)
    return Losses("classes", wrong, labels, predicted, outputs)


def _of_probabilities(labels: Column, columns: list[Column]) -> Losses:
    if any(each.kind not in ("number", "boolean") for each in columns):
        raise ValueError("predictions has several columns, which must be numbers: probabilities.")
    table = np.column_stack([each.values for each in columns])
    if (faulty := (table < 0).any(axis=1) | (np.abs(table.sum(axis=1) - 1) > ROUNDING)).any():
        raise ValueError(
            "predictions has several columns, which must be probabilities that sum to 1, but those "
            f"at position {faulty.argmax()} are {listed(map(float, table[faulty.argmax()]))}. "
            "If they are logits, pass scipy.special.softmax(predictions, axis=1)."
        )
    names = _class_names(labels, [each.name for each in columns])
    places = _places(labels.levels, names)
    if lacking := [each for each, place in zip(labels.levels, places, strict=True) if place < 0]:
        raise ValueError(
            f"predictions has no column of probabilities for the labels {listed(lacking)}. Its "
            f"columns are {listed(names)}: name each after its class, as in "
            "pandas.DataFrame(probabilities, columns=model.classes_)."
        )
    best = table.max(axis=1)
    own = table[np.arange(len(table)), places[labels.codes]]
    loss = np.where(labels.missing | np.isnan(best), np.nan, np.maximum(1 - own, 0))
    likeliest = np.where(np.isnan(best), np.nan, table.argmax(axis=1))
    predicted = _among(labels, Column("", "category", likeliest, tuple(names)))
    return Losses("probabilities", loss, labels, predicted, best[:, None])


def _class_names(labels: Column, names: list[Any]) -> list[Any]:
    """An array's columns, which the reader numbers, follow the sorted classes."""
    if not all(str(name).endswith(f"[{place}]") for place, name in enumerate(names)):
        return names
    if len(names) != len(labels.levels):
        raise ValueError(
            f"predictions has {len(names):,} columns of probabilities, which cannot be matched to "
            f"the labels' classes: {listed(labels.levels)}. Name them, as in "
            "pandas.DataFrame(probabilities, columns=model.classes_)."
        )
    return sorted(labels.levels, key=lambda each: (isinstance(each, str), each))


def _among(labels: Column, given: Column) -> Column:
    """Classes under the labels' codes. Those that no row is labelled with come last."""
    codes = _places(given.levels, labels.levels)
    others = [level for level, code in zip(given.levels, codes, strict=True) if code < 0]
    codes[codes < 0] = len(labels.levels) + np.arange(len(others))
    return Column(
        "predicted", "category", given.mapped(codes.astype(float)), (*labels.levels, *others)
    )


def _places(wanted: Sequence[Any], classes: Sequence[Any]) -> Ints:
    """Each one's place among the classes, or −1. The text "1" is the class 1."""
    places = {value_text(each): place for place, each in enumerate(classes)}
    places |= {each: place for place, each in enumerate(classes)}
    return np.array(
        [places.get(each, places.get(value_text(each), -1)) for each in wanted], np.intp
    )
