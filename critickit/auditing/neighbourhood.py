"""The one neighbour search behind labels, twins and far rows."""

from dataclasses import dataclass

import numpy as np

from critickit.core.arrays import Ints, Matrix
from critickit.core.audit.nearest_rows import NearestRows, nearest_rows
from critickit.core.audit.twins import first_copies
from critickit.report import Report

NEIGHBOURS = 10


@dataclass(frozen=True, eq=False)
class NearRows:
    """Exact copies count as one point, so that they cannot crowd out all other neighbours."""

    firsts: Ints  # for each point, its first row
    copies: Ints  # for each row, its point
    nearest: NearestRows  # among the points

    @classmethod
    def of(cls, rows: Matrix, seed: int, report: Report) -> "NearRows":
        firsts, copies = np.unique(first_copies(rows), return_inverse=True)
        points = rows if len(firsts) == len(copies) else rows[firsts]
        nearest = nearest_rows(points, min(NEIGHBOURS, len(firsts) - 1), seed)
        if not nearest.exact:
            report.note(
                "Searched for neighbours within seeded clusters, so a few may be missed. Exact "
                "repeats are all found."
            )
        return cls(firsts, copies, nearest)
