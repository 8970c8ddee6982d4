"""Reasons to doubt an estimate. Each is one sentence with a remedy, and the rows at fault."""

import numpy as np

from critickit.core.arrays import Floats
from critickit.core.ksg import Local
from critickit.information.doubts import boxes, data, duplicates, null, time
from critickit.information.options import EstimateOptions
from critickit.information.problem import Problem
from critickit.report import Doubt

#: In nats: an estimate that nobody would take for a dependence.
SLIGHT = 0.02
#: These hold whatever k and the estimator are.
ABOUT_DATA = (
    data.constants,
    data.lone_classes,
    duplicates.copies,
    data.ties_kept,
    data.few_whole_numbers,
    data.outliers,
    time.wide_window,
)
#: The neighbourhoods reveal these, and they are judged at the first k.
ABOUT_ESTIMATE = (
    boxes.sparse_classes,
    boxes.tiny_cells,
    boxes.blurred_classes,
    boxes.grid,
    boxes.heavy_tails,
    time.short_past,
    boxes.saturation,
    boxes.too_few_rows,
)


def doubts_about(
    problem: Problem, options: EstimateOptions, local: Local, null_mi: Floats | None
) -> list[Doubt]:
    if problem.x.constant or problem.y.constant:
        return list(data.constants(problem, options))
    doubts = [doubt for check in ABOUT_DATA for doubt in check(problem, options)]
    doubts += [doubt for check in ABOUT_ESTIMATE for doubt in check(problem, options, local)]

    # The rest can only invent a dependence, so they matter only where one seems to be found.
    mi, serial = local.mi[0].mean(), []
    beats_null = null_mi is not None and np.mean(null_mi[0] < mi) >= 0.8
    if beats_null or mi > SLIGHT:
        serial = list(time.serial_dependence(problem, options, local))
    if beats_null and problem.given:
        doubts += null.missed_trend(problem)
        serial = serial or list(null.drifting_residuals(problem))
    return doubts + serial
