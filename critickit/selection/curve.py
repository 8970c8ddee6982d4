"""MMD² by step, beside what it should be judged against."""

from dataclasses import dataclass

import numpy as np

from critickit.selection.engine import Engine
from critickit.selection.history import History

MOST_POINTS = 200


@dataclass(frozen=True)
class CurvePoint:
    step: int
    prototypes: int
    mmd2: float
    #: What so many random rows would give, on average.
    random_mmd2: float
    noise_floor: float
    #: The MMD² of one random row, which sets the scale of the others.
    variance: float
    #: Counts the kernels from 0. MMD² compares only within one.
    kernel: int


def curve(engine: Engine, history: History) -> tuple[CurvePoint, ...]:
    """The steps that have prototypes, thinned when there are many. The latest is always there."""
    total, points = len(history.steps), []
    spaced = np.linspace(1, total, min(total, MOST_POINTS)).round().astype(int).tolist()
    kernels: dict[object, int] = {}
    for number in sorted({*spaced, history.cursor} - {0}):
        step = history.steps[number - 1]
        if count := len(step.state.prototypes):
            baseline = engine.baseline(step.state.kernel)
            against = baseline.random_mmd2(count), baseline.noise_floor, baseline.variance
            kernel = kernels.setdefault(step.state.kernel, len(kernels))
            points.append(CurvePoint(number, count, step.mmd2, *against, kernel))
    return tuple(points)
