"""The Failures gallery, and the losses that the map and the prototypes' cards show."""

from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np

from critickit.arguments import counted, listed
from critickit.core.arrays import Ints
from critickit.core.progress import job
from critickit.data.formatting import percent
from critickit.data.reading import read, read_roles
from critickit.data.tables import Table
from critickit.prose import Section
from critickit.report import Report, silenced, warn
from critickit.selection.options import SelectionOptions
from critickit.selection.selection import Selection
from critickit.selection.snapshot import Snapshot
from critickit.slices.failures import USUAL_COUNT, Failures, Inputs, apart, find_failures
from critickit.slices.losses import Losses, read_losses
from critickit.slices.search import Slice
from critickit.steps import snapshot
from critickit.widgets.packets import Reuse
from critickit.widgets.parts import colouring
from critickit.widgets.parts.cards import Cards
from critickit.widgets.parts.map_view import MapView
from critickit.widgets.parts.protocol import Colours
from critickit.widgets.selection.side_by_side import SideBySide, side_by_side

NO_FEATURES = "Groups are found by the rows' values, and a precomputed kernel has none."
#: An example shows the group's own columns, and then those in which its two rows differ most.
MOST_COLUMNS = 10
MOST_TELLING = 3
OUTCOMES = ("right", "wrong")


class Example(SideBySide):
    """A group's typical failure, beside the nearest row that the model got right."""

    #: What the model said of each.
    text: str


class FailingGroup(TypedDict):
    text: str
    rows: int
    #: On the held-out rows: the mean loss and its interval, as numbers and in words.
    loss: float
    low: float
    high: float
    interval: str
    example: Example | None


class FailureList(TypedDict):
    """js/src/selection/failures.ts is the other end."""

    summary: str
    overall: float
    overall_text: str
    groups: list[FailingGroup]
    #: The group whose rows are marked, and the one whose example is shown.
    marked: int | None
    shown: int
    #: For each prototype, the mean loss of the rows nearest to it.
    prototypes: list[str]


def model_table(given: Any, predictions: Any, options: dict[str, Any]) -> Table:
    """The input with its labels and predictions, from data and options or from a ``Selection``."""
    if not isinstance(given, Selection):
        roles = {role: options.get(role) for role in ("labels", "weights")}
        return read(given, roles | {"predictions": predictions}, options.get("features"))
    features = snapshot(given).features
    source = features.source
    own = read_roles(source, {"predictions": predictions})
    taken = own.role_names["predictions"]
    if used := [name for name in taken if name in features.layout.names]:
        raise ValueError(
            f"predictions ({listed(used)}) is one of the selection's features. Leave it out with "
            "features=, or pass the data in place of the Selection."
        )
    names = [name for name in source.names if name not in taken]
    return replace(source, names=names, roles={**source.roles, **own.roles})


def without_predictions(table: Table, options: dict[str, Any]) -> dict[str, Any]:
    """Options under which a selection does not take the predictions' columns for features."""
    if not table.role_names.get("predictions") or table.hand_picked:
        return options
    reading = SelectionOptions(**{name: options[name] for name in options.keys() - {"kernel"}})
    with silenced():
        usable = reading.encode(table, precomputed=False)
    for doubt in usable.report.doubts:  # the selection raises the others
        if doubt.kind == "left out":
            warn(doubt)
    return options | {"features": list(usable.layout.names)}


@dataclass(frozen=True, eq=False)
class Model:
    """What a model's predictions say of a selection's rows."""

    #: Of the selection's rows. The groups also count those that it dropped from a table.
    losses: Losses
    found: Failures | None
    report: Report

    @classmethod
    def of(cls, table: Table, now: Snapshot) -> "Model":
        features, report = now.features, Report()
        every = read_losses(table, report)
        losses = every.take(features.index.positions)
        if np.isnan(losses.values).all():
            raise ValueError("Every labelled row was dropped for its gaps. Pass missing='keep'.")
        if features.gram is not None:
            return cls(losses, None, report)
        if not table.has_records:
            inputs, every = Inputs.of_array(features), losses
        else:
            with silenced():  # the selection has said what it made of the table
                inputs = Inputs.of(table, now.seed, Report())
        with job():
            return cls(losses, find_failures(inputs, every, USUAL_COUNT, now.seed), report)


class FailuresGallery:
    """The groups depend on the rows alone, so they outlast every step."""

    def __init__(self, map_view: MapView, model: Model | None) -> None:
        self._map, self._model, self._reuse = map_view, model, Reuse()
        found = model and model.found
        self._positions: list[Ints] = (
            [found.inputs.index.positions[each.members] for each in found.groups] if found else []
        )
        #: The group whose example is shown: the last one that was chosen.
        self._shown = 0

    def packet(self, now: Snapshot) -> FailureList | None:
        if self._model is None:
            return None
        found, marked = self._model.found, self._map.marks.marked
        losses = found.losses if found else self._model.losses
        groups = self._reuse(_groups, found, self._map.cards) if found else []
        chosen = [np.array_equal(each, marked) for each in self._positions]
        return {
            "summary": found.verdict if found else NO_FEATURES,
            "overall": losses.overall,
            "overall_text": losses.texts()[0],
            "groups": groups,
            "marked": chosen.index(True) if any(chosen) else None,
            "shown": self._shown,
            "prototypes": self._reuse(_prototypes, now, self._model.losses),
        }

    def on_choose_failures(self, group: int) -> None:
        self._map.marks.mark(self._positions[group])
        self._shown = group


def colours(losses: Losses) -> Colours:
    if losses.kind != "classes":
        return colouring.sequential(losses.values, ("low loss", "high loss"), gap="no label")
    note = "grey: no label" * bool(np.isnan(losses.values).any())
    return colouring.classes(np.nan_to_num(losses.values, nan=-1).astype(int), OUTCOMES, note)


def section(found: Failures) -> Section:
    """For the text of a saved page."""
    return Section("Failures", found.verdict, tuple(f"{each}." for each in found.sentences))


def contents(drawn: list[Any]) -> list[str]:
    """What the gallery puts into a saved page, given the packets of its screens."""
    if (shown := drawn[0]["_failures"]) is None:
        return []
    told = ["the model's mean loss, overall and in each prototype's group"]
    if groups := len(shown["groups"]):
        told.append(
            f"the description and loss of {counted(groups, 'failing group')}, each with the "
            "values and predictions of two rows"
        )
    return told


def _prototypes(now: Snapshot, losses: Losses) -> list[str]:
    if not (count := len(now.state.prototypes)):
        return []
    judged = ~np.isnan(losses.values)
    slots = now.nearest.slot[judged]
    totals = np.bincount(slots, losses.values[judged], count)
    return [
        losses.phrase(total / size) if size else ""
        for total, size in zip(totals, np.bincount(slots, minlength=count), strict=True)
    ]


def _groups(found: Failures, cards: Cards) -> list[FailingGroup]:
    return [
        {
            "text": sentence,
            "rows": int(group.members.sum()),
            "loss": group.loss,
            "low": group.low,
            "high": group.high,
            "interval": "{} ({} to {})".format(
                *found.losses.texts(group.loss, group.low, group.high)
            ),
            "example": _example(found, group, cards),
        }
        for group, sentence in zip(found.groups, found.sentences, strict=True)
    ]


def _example(found: Failures, group: Slice, cards: Cards) -> Example | None:
    """Among the rows that the selection kept, since only those have cards."""
    index, losses = found.inputs.index, found.losses
    kept = np.isin(index.positions, cards.features.index.positions)
    if not (losses.values[group.members & kept] > 0).any():
        return None
    failure = found.example(group.members & kept)
    rows = np.array([failure, *found.nearest_right(failure, kept)])
    gaps = {each: apart(each, rows[:1], rows[-1:]).item() for each in found.inputs.columns}
    ranked = sorted(gaps, key=lambda each: (each not in group.conditions, -gaps[each]))
    shown = {each: each.take(kept) for each in ranked[:MOST_COLUMNS]}
    telling = [shown[each] for each in shown if gaps[each]][:MOST_TELLING]
    own = cards.features.index.rows_at(index.positions[rows]).tolist()
    titles = ("a typical failure", "the nearest it got right")
    sides = [(title, [row]) for title, row in zip(titles, own, strict=False)]
    return {
        **side_by_side(cards, sides, list(shown.values()), telling),
        "more_features": len(ranked) - len(shown),
        "text": " ".join(f"Row {index.name(row)} is {_outcome(losses, row)}." for row in rows),
    }


def _outcome(losses: Losses, row: int) -> str:
    label, predicted = (each.text(each.values[row]) for each in (losses.labels, losses.predicted))
    sure = f" ({percent(losses.outputs[row, 0])} sure)" if losses.kind == "probabilities" else ""
    return f"labelled {label}, and the model says {predicted}{sure}"
