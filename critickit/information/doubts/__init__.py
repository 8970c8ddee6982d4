"""Reasons to doubt an estimate. Each is one sentence with a remedy, and the rows at fault."""

from critickit.core.ksg import Local
from critickit.information.doubts import boxes, data, duplicates, null, time
from critickit.information.options import EstimateOptions
from critickit.information.problem import Problem
from critickit.report import Doubt

#: These hold whatever k and the estimator are.
ABOUT_DATA = (
    data.constants,
    data.lone_classes,
    duplicates.copies,
    data.ties_kept,
    data.few_whole_numbers,
    data.outliers,
    time.wide_window,
    null.missed_trend,
    null.drifting_residuals,
)
#: The neighbourhoods reveal these, and they are judged at the first k.
ABOUT_ESTIMATE = (
    boxes.sparse_classes,
    boxes.tiny_cells,
    boxes.blurred_classes,
    boxes.grid,
    boxes.heavy_tails,
    time.serial_dependence,
    time.short_past,
    boxes.saturation,
    boxes.too_few_rows,
)


def doubts_about(problem: Problem, options: EstimateOptions, local: Local) -> list[Doubt]:
    if problem.x.constant or problem.y.constant:
        return list(data.constants(problem, options))
    doubts = [doubt for check in ABOUT_DATA for doubt in check(problem, options)]
    return doubts + [doubt for check in ABOUT_ESTIMATE for doubt in check(problem, options, local)]
