"""A second look at an odd cell: does the linear model miss the rows like it just as much?"""

from dataclasses import dataclass

import numpy as np

from critickit.core.arrays import Floats, Ints
from critickit.core.audit.cell_model import CLIP, Cells
from critickit.core.audit.nearest_rows import rough_squared_distances, smallest
from critickit.core.blocks import VALUES_PER_BLOCK
from critickit.core.parallel import slices

PEERS = 15
#: The share of the yardstick that comes from the peers' errors.
LOCAL_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Errors:
    """Some rows, and how far their numbers lie from the model's predictions."""

    rows: Ints
    cells: Cells
    errors: Floats

    def points(self) -> Floats:
        return np.asarray(np.nan_to_num(self.cells.matrix).clip(-CLIP, CLIP))


def local_factors(odd: Errors, columns: Ints, usual: Errors, precision: Floats) -> Floats:
    """What to multiply each oddness by. ``odd`` has one error a row, in the column given for it."""
    factors, own, pool = np.ones(len(columns)), odd.points(), usual.points()
    for column in np.unique(columns).tolist():
        known = np.flatnonzero(np.isfinite(usual.errors[:, column]))
        if len(known) <= 2 * PEERS:
            continue
        # Rows are alike in so far as they agree in the columns that predict this one.
        weights = np.sqrt(np.abs(precision[column])) * (np.arange(len(precision)) != column)
        weighted, errors = pool[known] * weights, usual.errors[known, column]
        asking = np.flatnonzero(columns == column)
        for part in slices(len(asking), 1 + VALUES_PER_BLOCK // len(known)):
            places = asking[part]
            tile = rough_squared_distances(own[places] * weights, weighted)
            tile[odd.rows[places, None] == usual.rows[known]] = np.inf
            factors[places] = _factor(odd.errors[places], errors[smallest(tile, PEERS)], errors)
    return factors


def _factor(own: Floats, peers: Floats, errors: Floats) -> Floats:
    """Below 1 where the peers miss in the same direction, or by more than most rows do."""
    shared = np.sort(peers)[:, PEERS // 2]
    spread = _four_fifths(peers - shared[:, None])
    usual = _four_fifths(errors).clip(min=1e-9)
    yardstick = np.sqrt((1 - LOCAL_SHARE) * usual**2 + LOCAL_SHARE * spread**2)
    return np.asarray(np.abs(1 - shared / own / 2).clip(max=1.5) * usual / yardstick)


def _four_fifths(errors: Floats) -> Floats:
    """The size that 80% of the errors stay within."""
    return np.asarray(np.sort(np.abs(errors))[..., (errors.shape[-1] - 1) * 4 // 5])
