"""Doubts about rows that follow each other in time."""

import math
from collections.abc import Iterator

import numpy as np

from critickit.core.arrays import Floats
from critickit.core.ksg import NO_ROW, Local
from critickit.core.ranks import correlated
from critickit.core.spaces import Space
from critickit.core.standard_error import degrees_of_freedom
from critickit.information.inputs import NOTABLE_BIAS, EstimateOptions
from critickit.information.joint import JointSpace
from critickit.information.sample import Sample
from critickit.information.variables import Variable, class_codes
from critickit.report import Doubt

FEWEST_ROWS = 40
#: Enough neighbours to tell a small gain from none.
STEADY_K = 20
#: With a memory of this share of the rows, independent series are often 0.2 nats from 0.
LONG_MEMORY = 0.1


def wide_window(sample: Sample, options: EstimateOptions) -> Iterator[Doubt]:
    rows, hidden = len(sample.index), 2 * options.theiler
    # In the other estimators the window thins N or n_z as much as the rest, and the effects cancel.
    if not hidden or hidden >= rows or sample.joint.method("ksg1") != "ksg1":
        return
    if (bias := math.log(rows / (rows - hidden))) > NOTABLE_BIAS:
        yield Doubt(
            "window",
            f"theiler={options.theiler} hides {hidden / rows:.0%} of the rows from each point, "
            f"which adds about {options.in_units(bias):.2f} {options.units}: narrow the window, "
            "or compare with the band from permutations=.",
        )


def long_memory(sample: Sample, options: EstimateOptions) -> Iterator[Doubt]:
    """Drift that outlasts the widest window. It can put the estimate off in either direction."""
    rows, amounts = len(sample.index), sample.x.numbers and sample.y.numbers
    if rows < FEWEST_ROWS or options.theiler < _widest(rows) or sample.past or not amounts:
        return
    memory = min(_memory(sample.x, sample.joint.x), _memory(sample.y, sample.joint.y))
    if memory > max(LONG_MEMORY * rows, 4 * options.theiler):
        yield Doubt(
            "long memory",
            f"Both variables drift for {memory:,} rows or more, which no window can hide, so the "
            "estimate may be far off: use the differences from row to row.",
        )


def serial_dependence(sample: Sample, options: EstimateOptions, local: Local) -> Iterator[Doubt]:
    rows = len(sample.index)
    widest = _widest(rows)
    if options.theiler >= widest or rows < FEWEST_ROWS:
        return
    if not (memory := _memory(sample.x, sample.joint.x)):
        return
    width = min(memory, _memory(sample.y, sample.joint.y), widest)
    if options.theiler >= width:
        return
    drift = "Both variables drift from row to row"
    if options.theiler:
        drift += f", for longer than theiler={options.theiler} hides"
    remedy = f"this serial dependence inflates the estimate: use theiler={width} or more."
    if not sample.numeric:
        if not sample.past:  # given its own past, a label's runs are accounted for
            yield Doubt("serial", f"{drift}, and {remedy}")
        return
    neighbours = local.neighbours[:, : options.ks[0]]
    close = (np.abs(neighbours - np.arange(rows)[:, None]) <= width) & (neighbours != NO_ROW)
    by_chance = 2 * (width - options.theiler) / rows
    if close.mean() > by_chance + (0.01 if sample.joint.whole.dimensions == 1 else 0.03):
        yield Doubt(
            "serial",
            f"{drift}, so {close.mean():.0%} of neighbours are merely close in time, and {remedy}",
            sample.index.positions[close.any(axis=1)],
        )


def drifting_residuals(sample: Sample) -> Iterator[Doubt]:
    joint = sample.joint
    if joint.in_time:
        return
    other = joint.y if joint.permuted == "x" else joint.x
    series = (joint.permutation.residuals, other.points)
    if all(correlated(each[1:], each[:-1], least=0.5) for each in series):
        yield Doubt(
            "memory",
            "Both variables resemble themselves from row to row, which shuffling destroys, so the "
            "p-value may be too low: if the rows are in order of time, use theiler=.",
        )


def short_past(sample: Sample, options: EstimateOptions, local: Local) -> Iterator[Doubt]:
    """Whether the value before the given past still predicts y, so that x may stand in for it."""
    joint, past, times = sample.joint, sample.past, sample.index.positions
    if not past or joint.z is None:
        return
    rows = np.flatnonzero(np.isin(times - past - 1, times))
    if len(rows) < FEWEST_ROWS + 2 * options.theiler:
        return
    older = joint.y.take(np.searchsorted(times, times[rows] - past - 1))
    x, y, z = (space.take(rows) for space in (joint.x, joint.y, joint.z))
    window = joint.window and joint.window.take(rows)
    k = min(STEADY_K, (len(rows) - 2 * options.theiler) // 10)
    noise = max(0.015, 0.7 / math.sqrt(len(rows)))

    def gain(given: Space) -> float:
        mi = float(JointSpace(older, y, given, window).mi([k], "ksg1")[0])
        by_chance = degrees_of_freedom(older, y, given) / (2 * len(rows))
        return mi if y.dimensions + given.dimensions else mi - by_chance

    # A true source with a memory makes y's older values look useful too, but far less than itself.
    if (alone := gain(z)) > noise and (alone > local.mi[0].mean() / 2 or gain(z & x) > noise):
        yield Doubt(
            "short past",
            f"One more past value of {sample.y.name!r} still predicts it, by "
            f"{options.in_units(alone):.2f} {options.units}, so the source may seem a cause only "
            f"because it echoes that value: use past={past + 1} or more.",
        )


def _widest(rows: int) -> int:
    """Any wider, and the window's own bias would matter."""
    return max(1, rows // 50)


def _memory(variable: Variable, space: Space) -> int:
    """The lag at which a drifting variable has mostly forgotten itself, or 0 for no drift."""
    series = [*space.numbers.T, *(column.values for column in variable.ratings)]
    if variable.labels:
        classes = class_codes(variable.labels)
        # Classes that come in a few runs each were sorted.
        if np.count_nonzero(np.diff(classes)) >= 3 * (classes.max() + 1):
            series.append((classes == np.bincount(classes).argmax()) * 1.0)
    return max(map(_series_memory, series), default=0)


def _series_memory(series: Floats) -> int:
    """Its steps grow with the lag. Those of a table that is only sorted by class do not."""

    def step(lag: int) -> float:
        return float(np.abs(series[lag:] - series[:-lag]).mean())

    if step(1) >= 0.6 * max(step(4), step(8)):
        return 0
    lag, spread = 2, np.abs(series - series.mean()).mean()
    # Independent rows give 1.41 times the spread if they are normal, and 1 if they are 0 or 1.
    settled = 0.9 if np.isin(series, (0, 1)).all() else 1.25
    while lag < len(series) // 4 and step(lag) < settled * spread:
        lag *= 2
    return lag
