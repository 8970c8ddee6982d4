"""Rows as the cards of a gallery, each made once."""

import copy
from collections.abc import Callable
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from critickit.data.features import Features
from critickit.data.formatting import column_title
from critickit.data.group_stats import differences
from critickit.data.keywords import name_column
from critickit.data.statements import exact_text
from critickit.widgets.packets import Once
from critickit.widgets.parts.previewer import Previewer
from critickit.widgets.parts.protocol import Card, Contrast, Paging, Preview

Kept = TypeVar("Kept")
MOST_KEPT = 4096
DIFFERENCES = 3
NOT_DRAWN: Preview = {"kind": "absent", "text": "preview interrupted"}


class Cards:
    """Makes each row's card once."""

    def __init__(self, features: Features, previewer: Previewer) -> None:
        self.features, self.previewer = features, previewer
        self._kept: dict[object, Any] = {}
        self._hurried = False
        #: The column that names the rows, used where the index only numbers them.
        self._names = (
            name_column(features) if pd.api.types.is_integer_dtype(features.index.given) else None
        )

    def hurried(self) -> Self:
        """A copy for use after an interrupt, which makes no preview that is not already cached."""
        twin = copy.copy(self)
        twin._hurried = True
        return twin

    def card(self, row: int) -> Once[Card]:
        if self._hurried and row not in self._kept:
            return self._card(row, NOT_DRAWN)
        return self._keep(row, lambda: self._card(row, self.previewer.show(row)))

    def contrast(self, row: int, other: int) -> Contrast:
        if self._hurried and (row, other) not in self._kept:
            return {"picture": None, "differences": []}
        return self._keep((row, other), lambda: self._contrast(row, other))

    def _keep(self, key: object, make: Callable[[], Kept]) -> Kept:
        if key not in self._kept:
            if len(self._kept) >= MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            self._kept[key] = make()
        kept: Kept = self._kept[key]
        return kept

    def _card(self, row: int, preview: Preview) -> Once[Card]:
        index, label = self.features.index, None
        labels = self.features.quantity or self.features.labels
        if labels and not np.isnan(labels.values[row]):
            label = exact_text(labels, labels.values[row])
        position, names = int(index.positions[row]), self._names
        named = names is not None and not names.missing[position]
        card: Card = {
            "row": row,
            "position": position,
            "name": names.written(position) if names and named else index.name(row),
            "index": index.name(row) if named else None,
            "label": label,
            "preview": preview,
        }
        return Once(card)

    def _contrast(self, row: int, other: int) -> Contrast:
        features, picture = self.features, self.previewer.difference(row, other)
        vectors = features.embeddings  # that two texts' vectors differ tells a reader nothing
        most = DIFFERENCES + len(vectors)
        found = differences(features, row, other, most) if self.previewer.features_speak else []
        told = [each for each in found if each.difference and each.feature not in vectors]
        return {
            "picture": Once(picture) if picture else None,
            "differences": [
                {
                    "name": column_title(each.feature),
                    "own": each.texts[0],
                    "theirs": each.texts[1],
                }
                for each in told[:DIFFERENCES]
            ],
        }


def paged(gallery: str, count: int, page: int, size: int) -> tuple[Paging, range]:
    """The page nearest to the one asked for, and the places of what is on it."""
    page = max(min(page, (count - 1) // size), 0)
    paging: Paging = {"gallery": gallery, "count": count, "page": page, "size": size}
    return paging, range(count)[page * size : (page + 1) * size]
