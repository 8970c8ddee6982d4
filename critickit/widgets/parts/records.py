"""A row as a small table, in which what is unusual stands out."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from critickit.core.arrays import Ints
from critickit.core.blocks import take
from critickit.data.features import Features
from critickit.data.formatting import column_title, number_text
from critickit.data.matrices import moments
from critickit.widgets.parts.items import is_absent
from critickit.widgets.parts.protocol import Entry, TablePreview, Unusual

UNUSUAL_DEVIATIONS = 2
RARE_SHARE = 0.05
RAREST_SHARE = 1e-3


@dataclass(frozen=True)
class Usual:
    """Each number's mean and deviation, and the share of each class of the other columns."""

    moments: dict[Hashable, tuple[float, float]]
    shares: dict[Hashable, dict[str, float]]

    @classmethod
    def among(cls, features: Features, rows: Ints) -> Self:
        layout, usual = features.layout, cls({}, {})
        if features.gram is not None:
            return usual
        if sparse.issparse(features.values):
            spread = features.scaling.spread if features.scaling else 1
            means, deviations = (each * spread for each in moments(take(features.values, rows)))
        else:
            some = pd.DataFrame(features.unscaled(rows))  # which passes over gaps
            means, deviations = some.mean().to_numpy(), some.std(ddof=0).to_numpy()
        for feature, (name, start) in enumerate(zip(layout.names, layout.starts, strict=False)):
            column = layout.columns[feature] if layout.columns else None
            if column and column.has_levels:  # the mean of a class's mark is its share
                shares = means[layout.span(feature)].tolist()
                usual.shares[name] = dict(zip(map(str, column.levels), shares, strict=True))
            elif column is None or column.kind in ("number", "boolean"):
                usual.moments[name] = (float(means[start]), float(deviations[start]))
        return usual

    def surprise(self, name: Hashable, value: Any) -> float:
        """Standard deviations from the mean; for a class, its rarity on the same scale."""
        if name in self.shares and (share := self.shares[name].get(str(value))) is not None:
            return UNUSUAL_DEVIATIONS * math.sqrt(RARE_SHARE / max(share, RAREST_SHARE))
        if name in self.moments and isinstance(value, int | float | np.number):
            mean, deviation = self.moments[name]
            return (float(value) - mean) / deviation if deviation > 0 and value == value else 0
        return 0

    def table(self, record: Mapping[Hashable, Any], most: int, letters: int) -> TablePreview:
        """The most unusual entries, in their own order."""
        entries = list(record.items())
        surprises = np.array([self.surprise(name, value) for name, value in entries])
        shown = np.sort(np.argsort(-np.abs(surprises), kind="stable")[:most]).tolist()
        rows = [self._entry(entries[each], surprises[each], letters) for each in shown]
        return {"kind": "table", "rows": rows, "more": len(entries) - len(rows)}

    def _entry(self, entry: tuple[Hashable, Any], surprise: float, letters: int) -> Entry:
        name, value = entry
        way: Unusual = "rare" if name in self.shares else "high" if surprise > 0 else "low"
        return {
            "name": column_title(name),
            "text": None if is_absent(value) else shortened(value_text(value), letters),
            "unusual": way if abs(surprise) > UNUSUAL_DEVIATIONS else None,
        }


def value_text(value: Any) -> str:
    if isinstance(value, float | np.floating) and np.isfinite(value):
        return number_text(float(value))
    if isinstance(value, list | np.ndarray):
        return f"{len(value):,} values"
    return str(value).removesuffix(" 00:00:00")


def shortened(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[:letters]}…"
