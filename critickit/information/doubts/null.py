"""Doubts about the conditional null, which assumes that x's residuals on z can trade places."""

from collections.abc import Iterator

import numpy as np

from critickit.core.arrays import Floats
from critickit.core.ksg import Boxes
from critickit.information.problem import Problem
from critickit.report import Doubt

NOTABLE_CORRELATION = 0.1


def missed_trend(problem: Problem) -> Iterator[Doubt]:
    """A trend that is right leaves residuals that differ between rows that are near in z."""
    joint, given = problem.joint, problem.given
    if not (given and given.numbers):
        return
    redraws, drawn = joint.redraws, getattr(problem, joint.redrawn)
    boxes = Boxes.around(redraws.z, [1], joint.window)
    rows = np.flatnonzero(boxes.k[0])
    if _alike(redraws.residuals[rows], redraws.residuals[boxes.neighbours[rows, 0]]):
        yield Doubt(
            "trend",
            f"{drawn.name!r} follows {given.name!r} in more detail than a smooth trend can, so the "
            "p-value may be too low: use fewer given columns or scale='rank', or swap x and y.",
        )


def drifting_residuals(problem: Problem) -> Iterator[Doubt]:
    joint = problem.joint
    if joint.least_shift:
        return
    other = joint.y if joint.redrawn == "x" else joint.x
    series = (joint.redraws.residuals, other.points)
    if all(_alike(each[1:], each[:-1], least=0.5) for each in series):
        yield Doubt(
            "memory",
            "Both variables resemble themselves from row to row, which shuffling destroys, so the "
            "p-value may be too low: if the rows are in order of time, use theiler=.",
        )


def _alike(values: Floats, others: Floats, least: float = NOTABLE_CORRELATION) -> bool:
    """Whether some column is correlated with its counterpart, by rank and beyond chance."""
    if len(values) < 3:
        return False
    ranks, other_ranks = (each.argsort(0, "stable").argsort(0) for each in (values, others))
    rows = len(ranks)
    correlation = 1 - 6 * np.mean((ranks - other_ranks) ** 2.0, axis=0) / (rows**2 - 1)
    return bool((correlation > max(least, 3.5 / np.sqrt(rows))).any())
