"""x at an earlier time, and y's own past, as columns beside y."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from critickit.arguments import listed, whole_number
from critickit.data.columns import Column
from critickit.data.index import SampleIndex
from critickit.data.missing import complete_rows
from critickit.information.inputs import Inputs
from critickit.information.options import EstimateOptions
from critickit.information.problem import Problem, prepare_rows
from critickit.information.variables import variable_name
from critickit.report import Report


def read_lags(lag: Any) -> list[int]:
    """One lag, or a list of them."""
    lags = list(lag) if np.ndim(lag) else [lag]
    for each in lags:
        if isinstance(each, int | np.integer) and each < 0:
            raise ValueError(
                f"lag must be at least 0, not {each}. For the other direction, swap the two series."
            )
    lags = [whole_number("lag", each) for each in lags]
    if not lags or len(set(lags)) < len(lags):
        raise ValueError(f"lag must list different whole numbers, not [{listed(lags)}].")
    return lags


def lagged_problems(
    inputs: Inputs, lags: Sequence[int], past: int, options: EstimateOptions, report: Report
) -> list[Problem]:
    """One for each lag, all on the same rows. A row is labelled by its time in y."""
    x, y, given = (inputs.columns.get(name, []) for name in ("x", "y", "given"))
    total, start = len(inputs.index), max(*lags, past)
    if start >= total - 1:
        name = "past" if start == past else "lag"
        raise ValueError(f"{name}={start:,} leaves too few of the {total:,} rows. Use a lower one.")

    # A gap costs every pair that needs it, and shifts nothing.
    needs = [(x, lags), (y, range(past + 1)), (given, [0])]
    gaps = [_gaps(column, steps, start) for columns, steps in needs for column in columns]
    complete = complete_rows(gaps, options.missing, report)
    index = SampleIndex(inputs.index, start + np.flatnonzero(complete[start:]))
    if not len(index):
        raise ValueError("No row has all the earlier values that it needs. Fill the gaps.")
    if start:
        report.note(f"Began at position {start:,}, the first with enough rows before it.")

    before = [earlier(column, steps) for steps in range(1, past + 1) for column in y]
    # A shorter shift could pair the rows as another of the lags does, or nearly so.
    reach = max(lags) - min(lags) + past + options.theiler
    least_shift = max(1, min(reach + len(index) // 20, len(index) // 4))
    names = {name: variable_name(name, columns) for name, columns in inputs.columns.items()}
    problems = []
    for lag in lags:
        sides = {
            "x": [earlier(column, lag) for column in x],
            "y": y,
            "past": before,
            "given": given,
        }
        shifted = replace(inputs, columns={name: side for name, side in sides.items() if side})
        own = Report(report.notes.copy(), report.doubts)
        problem = prepare_rows(shifted, index, options, own, keep_lone=len(lags) > 1)
        joint = replace(problem.joint, least_shift=least_shift)
        problems.append(replace(problem, joint=joint, lag=lag, past=past, names=names))
    return problems


def earlier(column: Column, steps: int) -> Column:
    """At each position, the value from that many before. The first ones are missing."""
    if not steps:
        return column
    values = np.r_[np.full(steps, np.nan), column.values[:-steps]]
    return replace(column, name=f"{column.name}[t−{steps}]", values=values)


def _gaps(column: Column, steps: Sequence[int], start: int) -> Column:
    """A gap wherever, from ``start`` on, the column has one at any of these steps before."""
    values = np.zeros(len(column.values))
    for step in steps:
        values[start:][column.missing[start - step : len(values) - step]] = np.nan
    return replace(column, values=values)
