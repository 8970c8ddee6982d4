"""A row's named values as the table on its card, with the unusual ones marked."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from critickit.core.arrays import Floats, Ints, largest_first
from critickit.core.blocks import take
from critickit.data.columns import Column
from critickit.data.features import Features
from critickit.data.formatting import as_typed, column_title, number_text, shortened, value_text
from critickit.data.matrices import moments
from critickit.data.previews import is_absent
from critickit.data.statements import exact_text
from critickit.widgets.parts.protocol import Entry, TablePreview, Unusual

#: A record of more entries than this shows only its most unusual ones.
MOST_WHOLE_ENTRIES = 8
#: A number is unusual beyond so many standard deviations, and a class below this share of rows.
UNUSUAL_DEVIATIONS, RARE_SHARE = 2, 0.05
#: The least share that a class is given, as when the sample lacks it.
RAREST_SHARE = 1e-3


@dataclass(frozen=True)
class Norms:
    """Each number's mean and deviation, and the share of each class of the other columns.

    They are in the user's units. The kernel's scale straightens a long tail, and so would hide
    the highest values.
    """

    moments: dict[Hashable, tuple[float, float]]
    shares: dict[Hashable, dict[str, float]]
    #: Some values of each column of numbers, which show how many digits it needs.
    examples: dict[Hashable, Floats]

    @classmethod
    def among(cls, features: Features, rows: Ints) -> Self:
        layout, norms = features.layout, cls({}, {}, {})
        if features.gram is not None:
            return norms
        if sparse.issparse(features.values):
            numbers = np.empty((0, features.values.shape[1]))
            means, deviations = map(np.nan_to_num, moments(take(features.raw, rows)))
        else:
            some = pd.DataFrame(numbers := features.unscaled(rows))  # which passes over gaps
            means, deviations = some.mean().to_numpy(), some.std(ddof=0).to_numpy()
        for feature, (name, start) in enumerate(zip(layout.names, layout.starts, strict=False)):
            column = layout.columns[feature] if layout.columns else None
            if column and column.has_levels:  # the mean of a class's indicator is its share
                shares = means[layout.span(feature)].tolist()
                norms.shares[name] = dict(zip(map(str, column.levels), shares, strict=True))
            elif column is None or column.kind in ("number", "boolean"):
                norms.moments[name] = (float(means[start]), float(deviations[start]))
                norms.examples[name] = column.examples if column else numbers[:, start]
        return norms

    def _score(self, name: Hashable, value: Any) -> float:
        """The standard score of a number. For a class, its rarity on the same scale."""
        if name in self.shares and (share := self.shares[name].get(str(value))) is not None:
            return UNUSUAL_DEVIATIONS * math.sqrt(RARE_SHARE / max(share, RAREST_SHARE))
        if name in self.moments and isinstance(value, int | float | np.number):
            mean, deviation = self.moments[name]
            return (float(value) - mean) / deviation if deviation > 0 and value == value else 0
        return 0

    def table(self, record: Mapping[Hashable, Any], most: int, letters: int) -> TablePreview:
        """The ``most`` unusual entries, in their own order. A short record is shown whole."""
        most = most if len(record) > MOST_WHOLE_ENTRIES else len(record)
        entries = list(record.items())
        scores = np.array([self._score(name, value) for name, value in entries])
        shown = np.sort(largest_first(np.abs(scores))[:most]).tolist()
        rows = [self._entry(entries[each], scores[each], letters) for each in shown]
        return {"kind": "table", "rows": rows, "more": len(entries) - len(rows)}

    def _entry(self, entry: tuple[Hashable, Any], score: float, letters: int) -> Entry:
        name, value = entry
        way: Unusual = "rare" if name in self.shares else "high" if score > 0 else "low"
        return {
            "name": column_title(name),
            "text": None if is_absent(value) else shortened(self._text(name, value), letters),
            "unusual": way if abs(score) > UNUSUAL_DEVIATIONS else None,
        }

    def _text(self, name: Hashable, value: Any) -> str:
        if not isinstance(value, float | np.floating):
            return value_text(value)
        if name not in self.examples:
            return as_typed(float(value)) or number_text(float(value), 8)
        return exact_text(Column(name, "number", self.examples[name]), float(value))
