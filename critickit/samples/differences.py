"""How one row differs from another, feature by feature."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from critickit.core.blocks import dense, take
from critickit.samples.columns import Column, texts_apart
from critickit.samples.features import Features


@dataclass(frozen=True)
class Difference:
    feature: Any
    #: In the units that the kernel sees. For a class, a vector or a gap, a distance with no sign.
    difference: float
    value: float
    prototype_value: float
    text: str
    prototype_text: str

    @property
    def texts(self) -> list[str]:
        """Both texts, with more digits where two different numbers would read the same."""
        if self.text == self.prototype_text and abs(self.value - self.prototype_value) > 0:
            return texts_apart((self.value, self.prototype_value), 5)
        return [self.text, self.prototype_text]


def differences(
    features: Features, row: int, other: int, most: int | None = None
) -> list[Difference]:
    """Largest first."""
    layout = features.layout
    own, theirs = dense(take(features.values, [row, other]))
    sizes = np.sqrt(np.bincount(layout.owners, (own - theirs) ** 2))
    largest = np.argsort(-sizes, kind="stable")[:most]
    quantities = layout.numeric[layout.starts[largest]]
    columns = features.columns([row, other], largest)
    return [
        _difference(column, -size if quantity and column.values[0] < column.values[1] else size)
        for column, size, quantity in zip(columns, sizes[largest].tolist(), quantities, strict=True)
    ]


def _difference(pair: Column, size: float) -> Difference:
    own, theirs = pair.values.tolist() if pair.kind in ("number", "boolean") else (np.nan, np.nan)
    return Difference(pair.name, size, own, theirs, *map(pair.text, pair.values))
