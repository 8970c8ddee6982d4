"""A few rows set beside each other, as evidence."""

from collections.abc import Collection, Sequence
from typing import TypedDict

from critickit.data.columns import Column
from critickit.data.formatting import column_title, shortened
from critickit.widgets.packets import Once
from critickit.widgets.parts.cards import Cards
from critickit.widgets.parts.protocol import Card

MOST_FEATURES = 40
MOST_LETTERS = 60


class Group(TypedDict):
    title: str
    cards: list[Once[Card]]


class Feature(TypedDict):
    name: str
    #: One for each card of the groups.
    cells: list[str]
    telling: bool


class SideBySide(TypedDict):
    #: The row at issue, and then those to judge it by.
    groups: list[Group]
    features: list[Feature]
    more_features: int
    #: Whether the cards' previews show something that the features do not.
    previews: bool


def side_by_side(
    cards: Cards,
    groups: Sequence[tuple[str, list[int]]],
    columns: Sequence[Column],
    telling: Collection[Column],
) -> SideBySide:
    """Groups of rows, each under its title, in these columns. The telling ones come first."""
    rows = [row for _, members in groups for row in members]
    columns = sorted(columns, key=lambda each: each not in telling)
    columns = columns if cards.previewer.features_speak else []
    return {
        "groups": [{"title": title, "cards": list(map(cards.card, own))} for title, own in groups],
        "features": [
            {
                "name": column_title(each.name),
                "cells": [shortened(each.written(row), MOST_LETTERS) for row in rows],
                "telling": each in telling,
            }
            for each in columns[:MOST_FEATURES]
        ],
        "more_features": max(len(columns) - MOST_FEATURES, 0),
        "previews": not (columns and cards.previewer.lists_features),
    }
