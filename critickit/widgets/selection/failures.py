"""The Failures gallery, and the losses that the map and the prototypes' cards show."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np

from critickit.arguments import counted, listed
from critickit.core.arrays import Ints
from critickit.core.progress import job
from critickit.data.formatting import figure, percent
from critickit.data.reading import read_roles
from critickit.data.tables import Table
from critickit.prose import Section
from critickit.report import Report, silenced
from critickit.selection.options import SelectionOptions
from critickit.selection.selection import Selection
from critickit.selection.snapshot import Snapshot
from critickit.slices.failures import read_model, related_rows
from critickit.slices.groups import USUAL_COUNT, Failures
from critickit.slices.inputs import Inputs, apart
from critickit.slices.losses import Losses, Measure, measure_of, read_losses
from critickit.slices.search import Slice
from critickit.steps import snapshot
from critickit.widgets.packets import Reuse
from critickit.widgets.parts import colouring
from critickit.widgets.parts.cards import Cards
from critickit.widgets.parts.map_view import MapView
from critickit.widgets.parts.protocol import Colours
from critickit.widgets.selection.side_by_side import SideBySide, side_by_side

OPTIONS = ("predictions", "loss", "groups", "time")
NO_FEATURES = "Groups are found by the rows' values, and a precomputed kernel has none."
#: An example shows the group's own columns, and then those in which its two rows differ most.
MOST_COLUMNS = 10
MOST_TELLING = 3
OUTCOMES = ("right", "wrong")
HELD_OUT = (
    "A group is sought on half of the rows and measured on the other, held-out half, so that "
    "figure is what to expect on new rows."
)
BARS = "A bar is its 95% interval, and | is the overall figure."


class Example(SideBySide):
    """A group's typical failure, beside the nearest row that the model got right."""

    #: What the model said of each.
    text: str


class FailingGroup(TypedDict):
    #: What its rows have in common, and how the model does on them.
    title: str
    text: str
    rows: int
    #: On the held-out rows: the mean loss and its interval, as numbers and in words.
    loss: float
    low: float
    high: float
    interval: str
    #: The mean loss that it is set against.
    overall: float
    example: Example | None


class FailureList(TypedDict):
    summary: str
    #: What the groups are ordered by, and what their bars show.
    key: str
    groups: list[FailingGroup]
    #: The group whose rows are marked, and the one whose example is shown.
    marked: int | None
    shown: int
    #: For each prototype, the mean loss of the rows nearest to it.
    prototypes: list[str]


@dataclass(frozen=True, eq=False)
class Question:
    """A widget's input with what is known of a model, before there is a selection."""

    table: Table
    measure: Measure | None

    @classmethod
    def of(
        cls, given: Any, options: Mapping[str, Any], loss: Any, roles: dict[str, Any]
    ) -> "Question | None":
        """From data and options, or from a ``Selection``. None, if there is no model."""
        if roles["predictions"] is None and loss is None:
            if idle := [name for name, role in roles.items() if role is not None]:
                raise TypeError(f"{listed(idle)} applies only beside predictions= or loss=.")
            return None
        if not isinstance(given, Selection):
            own = {role: options.get(role) for role in ("labels", "weights")}
            return cls(*read_model(given, own | roles, loss, options.get("features")))
        features = snapshot(given).features
        source = features.source
        measure = measure_of(loss, source.unwalled(), roles)
        added = read_roles(
            source.unwalled(), roles | {"loss": loss if measure == "given" else None}
        )
        for role in ("predictions", "loss"):
            if used := [e for e in added.role_names.get(role, ()) if e in features.layout.names]:
                raise ValueError(
                    f"{role} ({listed(used)}) is one of the selection's features. Leave it out "
                    "with features=, or pass the data in place of the Selection."
                )
        taken = [name for names in added.role_names.values() for name in names]
        table = replace(
            source,
            names=[name for name in source.names if name not in taken],
            roles={**source.roles, **added.roles},
            role_names={**source.role_names, **added.role_names},
        )
        return cls(table, measure)

    def selection_options(self, options: dict[str, Any]) -> dict[str, Any]:
        """Options under which a selection does not take the model's columns for features."""
        names = self.table.role_names
        if self.table.hand_picked or not any(names[role] for role in names.keys() - options.keys()):
            return options
        reading = SelectionOptions(**{name: options[name] for name in options.keys() - {"kernel"}})
        with silenced():
            usable = reading.encode(self.table, precomputed=False)
        return options | {"features": list(usable.layout.names)}

    def answer(self, now: Snapshot) -> "Model":
        table, features, report = self.table, now.features, Report()
        every = read_losses(table, self.measure, report)
        losses = every.take(features.index.positions)
        if not losses.judged.any():
            raise ValueError("Every labelled row was dropped for its gaps. Pass missing='keep'.")
        if features.gram is not None:
            return Model(losses, None, report)
        if table.has_records:
            related, reading = related_rows(table, report), Report()
            with silenced():
                inputs = Inputs.of(table, related, now.seed, reading)
            _pass_on(reading, report, said=now.report())
        else:
            related = related_rows(replace(features, source=table).table, report)
            inputs, every = Inputs.of_array(features, related), losses
        with job():
            return Model(losses, Failures.of(inputs, every, USUAL_COUNT, now.seed), report)


def _pass_on(reading: Report, report: Report, said: Report) -> None:
    """What the selection has not said of the table, such as which columns it was not given."""
    report.notes += [note for note in reading.notes if note not in said.notes]
    for doubt in reading.doubts:
        if doubt.text not in said.warnings:
            report.add(doubt)


@dataclass(frozen=True, eq=False)
class Model:
    """What a model's predictions say of a selection's rows."""

    #: Of the selection's rows. The groups also count those that it dropped from a table.
    losses: Losses
    found: Failures | None
    report: Report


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
            "summary": f"{losses.summary} {found.verdict if found else NO_FEATURES}",
            "key": f"{_reading_aid(losses)} {BARS}",
            "groups": groups,
            "marked": chosen.index(True) if any(chosen) else None,
            "shown": self._shown,
            "prototypes": self._reuse(_prototypes, now, self._model.losses),
        }

    def on_choose_failures(self, group: int) -> None:
        self._map.marks.mark(self._positions[group])
        self._shown = group


def colours(losses: Losses) -> Colours:
    if not losses.binary:
        return colouring.sequential(losses.values, ("low loss", "high loss"), gap="no label")
    note = "grey: no label" * bool(np.isnan(losses.values).any())
    return colouring.classes(np.nan_to_num(losses.values, nan=-1).astype(int), OUTCOMES, note)


def opening(found: Failures) -> list[str]:
    """The first words of a saved page."""
    worst = [f"The worst is {sentence}." for sentence in found.sentences[:1]]
    return [f"{found.losses.summary} {found.verdict}", *worst]


def gist(found: Failures) -> list[str]:
    """For a notebook that is read without its kernel."""
    groups = [f"Group {number}, {text}." for number, text in enumerate(found.sentences, 1)]
    return [f"{found.losses.summary} {found.verdict}", *groups]


def section(found: Failures) -> Section:
    """For the text of a saved page."""
    text = f"{found.losses.meaning} {_reading_aid(found.losses) if found.groups else found.verdict}"
    return Section("Failures", text, tuple(f"{each}." for each in found.sentences))


def _reading_aid(losses: Losses) -> str:
    order = "their loss on held-out rows"
    if len(losses.strata) > 1:
        order = "how much of their class's rows they lose, so that a rare class counts in full"
    return f"Groups are ordered by {order}. {HELD_OUT}"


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
    """Under a balanced loss, in the rarest class alone: the others would swamp it."""
    if not (count := len(now.state.prototypes)):
        return []
    stratum = losses.strata[0]
    rows = stratum.rows & losses.judged
    slots = now.nearest.slot[rows]
    totals = np.bincount(slots, losses.values[rows], count)
    return [
        losses.phrase(losses.texts(total / size, stratum.overall)[0], stratum) if size else ""
        for total, size in zip(totals, np.bincount(slots, minlength=count), strict=True)
    ]


def _groups(found: Failures, cards: Cards) -> list[FailingGroup]:
    return [
        {
            "title": found.title(group),
            "text": found.account(group),
            "rows": int(group.members.sum()),
            "loss": group.loss,
            "low": group.low,
            "high": group.high,
            "interval": "{} ({} to {})".format(
                *found.losses.texts(group.loss, group.low, group.high, group.stratum.overall)
            ),
            "overall": group.stratum.overall,
            "example": _example(found, group, cards),
        }
        for group in found.groups
    ]


def _example(found: Failures, group: Slice, cards: Cards) -> Example | None:
    """Among the rows that the selection kept, since only those have cards."""
    index, losses = found.inputs.index, found.losses
    kept = np.isin(index.positions, cards.features.index.positions)
    if not (losses.values[group.members & kept] > group.stratum.overall).any():
        return None
    failure = found.example(group.members & kept)
    rows = np.array([failure, *found.nearest_right(failure, kept & group.stratum.rows)])
    gaps = {each: apart(each, rows[:1], rows[-1:]).item() for each in found.inputs.columns}
    ranked = sorted(gaps, key=lambda each: (each.name not in group.conditions, -gaps[each]))
    shown = {each: each.take(kept) for each in ranked[:MOST_COLUMNS]}
    telling = [shown[each] for each in shown if gaps[each]][:MOST_TELLING]
    own = cards.features.index.rows_at(index.positions[rows]).tolist()
    titles = ("a typical failure", "the nearest it got right")
    sides = [(title, [row]) for title, row in zip(titles, own, strict=False)]
    return {
        **side_by_side(cards, sides, list(shown.values()), telling),
        "more_features": len(ranked) - len(shown),
        "text": " ".join(f"In row {index.name(row)}, {_outcome(losses, row)}." for row in rows),
    }


def _outcome(losses: Losses, row: int) -> str:
    """Such as "churn is Yes, and the model says No"."""
    if not (model := losses.predictions):
        return f"the {losses.name} is {figure(losses.values[row])}"
    label, predicted = (each.text(each.values[row]) for each in (model.labels, model.predicted))
    sure = "" if model.confidence is None else f" ({percent(model.confidence[row])} sure)"
    return f"{model.title} is {label}, and the model says {predicted}{sure}"
