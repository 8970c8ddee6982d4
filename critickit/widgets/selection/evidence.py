"""A chosen finding, beside the rows to judge it by."""

import numpy as np

from critickit.auditing.auditing import Audit
from critickit.auditing.evidence import rows_beside
from critickit.auditing.finding import Finding
from critickit.data.formatting import column_title
from critickit.widgets.parts.cards import Cards
from critickit.widgets.parts.previewer import shortened
from critickit.widgets.selection.findings_protocol import Evidence, Feature

MOST_FEATURES = 40
MOST_OTHERS = 24
MOST_LETTERS = 60


def evidence(
    found: Audit, cards: Cards, row: int | None, excluded: tuple[int, ...]
) -> Evidence | None:
    if row is None or not (topic := found.topic_of(row)):
        return None
    finding, index = next(each for each in topic if each.row == row), found.audited.index
    groups = [("this row", [row]), *(each for each in rows_beside(found, finding) if each[1])]
    rows = [each for _, members in groups for each in members]
    features = _features(found, finding, rows) if cards.previewer.features_speak else []
    return {
        "text": finding.text,
        "excluded": row in excluded,
        "groups": [{"title": title, "cards": list(map(cards.card, own))} for title, own in groups],
        "features": features[:MOST_FEATURES],
        "more_features": max(len(features) - MOST_FEATURES, 0),
        "previews": not (features and cards.previewer.lists_features),
        "alike": len(topic),
        "others": [
            (int(index.positions[each.row]), index.name(each.row)) for each in topic[:MOST_OTHERS]
        ],
    }


def _features(found: Audit, finding: Finding, rows: list[int]) -> list[Feature]:
    """The telling ones first: the odd value, the label, or those in which twins differ."""
    audited = found.audited
    columns = [*filter(None, [audited.labels]), *audited.columns] if audited.columns else []
    if finding.kind == "twin":
        pairs = ((each, each.values[rows]) for each in columns)
        telling = [each for each, pair in pairs if len(np.unique(pair)) > 1]
    elif finding.kind == "label":
        telling = columns[:1]
    else:
        telling = audited.columns[found.values.column[finding.row] :][:1]
    features: list[Feature] = [
        {
            "name": column_title(column.name),
            "cells": [shortened(column.text(value), MOST_LETTERS) for value in column.values[rows]],
            "telling": column in telling,
        }
        for column in columns
    ]
    return sorted(features, key=lambda each: not each["telling"])
