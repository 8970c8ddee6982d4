"""How one row differs from another, feature by feature."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from critickit.core.blocks import dense, take
from critickit.samples.features import Features


@dataclass(frozen=True)
class Difference:
    feature: Any
    #: In the units that the kernel sees. For a category, the distance between the two codes.
    difference: float
    value: float
    prototype_value: float
    text: str
    prototype_text: str


def differences(
    features: Features, row: int, other: int, most: int | None = None
) -> list[Difference]:
    """How one row differs from another, largest difference first."""
    layout, owners = features.layout, features.layout.owners
    own, theirs = dense(take(features.values, [row, other]))
    sizes = np.sqrt(np.bincount(owners, (own - theirs) ** 2))
    starts = np.searchsorted(owners, np.arange(len(sizes) + 1))
    signs = np.where(layout.numeric & (own < theirs), -1, 1)[starts[:-1]]
    unscaled = features.unscaled([row, other])

    def difference(feature: int) -> Difference:
        pair = unscaled[:, starts[feature] : starts[feature + 1]]
        (value, text), (their_value, their_text) = (layout.describe(feature, each) for each in pair)
        size = float(signs[feature] * sizes[feature])
        return Difference(layout.names[feature], size, value, their_value, text, their_text)

    return [difference(feature) for feature in np.argsort(-sizes, kind="stable")[:most]]
