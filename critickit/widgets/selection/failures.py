"""The Failures gallery, and the losses that the map and the prototypes' cards show."""

from typing import Any, TypedDict

import numpy as np

from critickit.arguments import counted
from critickit.core.arrays import Ints
from critickit.data.formatting import column_title, percent, shortened
from critickit.prose import Section
from critickit.selection.snapshot import Snapshot
from critickit.slices.evaluation import Evaluation
from critickit.slices.groups import Failures
from critickit.slices.losses import Losses
from critickit.slices.search import Slice
from critickit.widgets.packets import Once, Reuse
from critickit.widgets.parts import colouring
from critickit.widgets.parts.cards import Cards
from critickit.widgets.parts.map_view import MapView
from critickit.widgets.parts.protocol import Card, Colours

NO_FEATURES = "Groups are found by the rows' values, and a precomputed kernel has none."
#: An example shows the group's own columns, and then those in which its two rows differ most.
MOST_COLUMNS = 10
MOST_TELLING = 3
MOST_LETTERS = 60
OUTCOMES = ("right", "wrong")
HELD_OUT = (
    "A group is sought on half of the rows and measured on the other, held-out half, so that "
    "figure is what to expect on new rows."
)
BARS = "A bar is its 95% interval, and | is the overall figure."


class ExampleColumn(TypedDict):
    name: str
    #: One for each card.
    cells: list[str]
    #: Whether it is among the few in which the rows differ most.
    telling: bool


class Example(TypedDict):
    """A group's typical failure, and then the nearest row that the model got right, if any."""

    cards: list[Once[Card]]
    #: What the model said of each.
    text: str
    columns: list[ExampleColumn]
    more_columns: int
    #: Whether the cards' previews show something that the columns do not.
    previews: bool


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


class FailuresGallery:
    """The gallery of groups where the model fails. No step of the selection changes them."""

    def __init__(self, map_view: MapView, model: Evaluation | None) -> None:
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
            "summary": found.summary if found else f"{losses.summary} {NO_FEATURES}",
            "key": f"{_reading_aid(losses)} {BARS}",
            "groups": groups,
            "marked": chosen.index(True) if any(chosen) else None,
            "shown": self._shown,
            "prototypes": self._reuse(Evaluation.by_prototype, self._model, now),
        }

    def on_choose_failures(self, group: int) -> None:
        self._map.marks.mark(self._positions[group])
        self._shown = group


def colours(losses: Losses) -> Colours:
    if not losses.binary:
        write = (lambda shares: list(map(percent, shares))) if losses.is_share else None
        return colouring.sequential(losses.values, ("low loss", "high loss"), write, "no label")
    note = "grey: no label" * bool(np.isnan(losses.values).any())
    return colouring.classes(np.nan_to_num(losses.values, nan=-1).astype(int), OUTCOMES, note)


def opening(found: Failures) -> list[str]:
    """The first words of a saved page."""
    worst = [f"The worst is {sentence}." for sentence in found.sentences[:1]]
    return [found.summary, *worst]


def gist(found: Failures) -> list[str]:
    """The lines for a notebook that is read without its kernel."""
    groups = [f"Group {number}, {text}." for number, text in enumerate(found.sentences, 1)]
    return [found.summary, *groups]


def section(found: Failures) -> Section:
    """The gallery as the text of a saved page."""
    text = f"{found.losses.meaning} {_reading_aid(found.losses) if found.groups else found.verdict}"
    return Section("Failures", text, tuple(f"{each}." for each in found.sentences))


def _reading_aid(losses: Losses) -> str:
    order = "their loss on held-out rows"
    if len(losses.strata) > 1:
        order = "how much they add to their class's loss, so that each class counts alike"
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
    """A group's example, among the rows that the selection kept, since only those have cards."""
    index = found.inputs.index
    kept = np.isin(index.positions, cards.features.index.positions)
    if not (rows := found.example_pair(group, kept)).size:
        return None
    gaps = found.differences(group, rows)
    shown = list(gaps)[:MOST_COLUMNS] if cards.previewer.features_speak else []
    telling = [each for each in shown if gaps[each]][:MOST_TELLING]
    outcomes = (f"In row {index.name(row)}, {found.losses.outcome(row)}." for row in rows)
    own = cards.features.index.rows_at(index.positions[rows]).tolist()
    return {
        "cards": list(map(cards.card, own)),
        "text": " ".join(outcomes),
        "columns": [
            {
                "name": column_title(each.name),
                "cells": [shortened(each.written(row), MOST_LETTERS) for row in rows],
                "telling": each in telling,
            }
            for each in sorted(shown, key=lambda each: each not in telling)
        ],
        "more_columns": len(gaps) - len(shown),
        "previews": not (shown and cards.previewer.lists_features),
    }
