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
    #: 0 unless the MMD is measured against a sample.
    noise_floor: float
    #: The MMD² of one random row, which sets the scale of the others.
    variance: float
    #: How often the kernel has changed. MMD² compares only within one kernel.
    kernel: int


def curve(engine: Engine, history: History) -> tuple[CurvePoint, ...]:
    """The steps that have prototypes, thinned when there are many. The latest is always there."""
    total, rows, points = len(history.steps), len(engine.features.index), []
    spaced = np.linspace(1, total, min(total, MOST_POINTS)).round().astype(int).tolist()
    changes = np.cumsum([step.action == "kernel" for step in history.steps]).tolist()
    for number in sorted({*spaced, history.cursor} - {0}):
        step = history.steps[number - 1]
        if count := len(step.state.prototypes):
            baseline = engine.baseline(step.state.kernel)
            random = baseline.variance / count
            if engine.data.weights is None:  # rows are drawn without replacement
                random *= (rows - count) / max(rows - 1, 1)
            floor = baseline.noise_floor if isinstance(engine.method, int) else 0.0
            against = random, floor, baseline.variance
            points.append(CurvePoint(number, count, step.mmd2, *against, changes[number - 1]))
    return tuple(points)
