"""Reasons to doubt an estimate. Each is one sentence, with the rows at fault."""

from collections.abc import Hashable, Iterator

import numpy as np

from critickit.arguments import counted, listed
from critickit.core.arrays import Floats, Ints
from critickit.core.ksg import Local
from critickit.information.inputs import EstimateOptions
from critickit.information.limits import HEADROOM, ceiling, saturated
from critickit.information.sample import Sample
from critickit.information.variables import identical
from critickit.report import Doubt

NOTABLE_TIES = 0.01
FEWEST_ROWS = 20
NOTABLE_SHARE = 0.1
#: z nearly fixes a class if its near rows differ in class under this share as often as any two.
NEARLY_FIXED = 0.7


def doubts_about(
    sample: Sample, options: EstimateOptions, local: Local, null_mi: Floats | None
) -> list[Doubt]:
    """Collect all doubts about an estimate. Those that need neighbours use the first k."""
    if sample.x.constant or sample.y.constant:
        return list(constants(sample))
    doubts = [
        *constants(sample),
        *(sample.joint.dependence.doubts if sample.joint.dependence else ()),
        *ties_kept(sample, options),
        *tiny_cells(sample, options, local),
        *saturation(sample, options, local),
        *too_few_rows(sample, options),
    ]

    # The rest can only invent a dependence, so they matter only where one seems to be found.
    if sample.given and null_mi is not None and np.mean(null_mi[0] < local.mi[0].mean()) >= 0.8:
        doubts += [*missed_trend(sample), *fixed_classes(sample)]
    return doubts


def constants(sample: Sample) -> Iterator[Doubt]:
    for each in sample.variables:
        if each.constant:
            effect = "changes nothing" if each is sample.given else "makes the estimate exactly 0"
            yield Doubt(
                "constant",
                f"{each.name!r} is constant, which {effect}: check that it is the column you mean.",
            )


def ties_kept(sample: Sample, options: EstimateOptions) -> Iterator[Doubt]:
    if options.ties != "keep" or options.scale == "rank":
        return
    tied: dict[Hashable, Ints] = {}
    names: list[Hashable] = []  # those of x without their lag, which a panel may change
    for each in sample.numeric:
        for column, ordered, repeats in zip(each.numbers, each.ordered, each.repeats, strict=True):
            if repeats > NOTABLE_TIES * len(ordered):
                rows = np.isin(column.values, ordered[1:][ordered[1:] == ordered[:-1]])
                tied[column.name] = sample.positions_in(column.name, rows)
                own = sample.inputs.columns["x"] if each is sample.x and sample.lag else [column]
                names += [source.name for source in own]
    if tied:
        positions = np.unique(np.concatenate(list(tied.values())))
        yield Doubt(
            "ties",
            f"{len(positions):,} rows have tied values in {listed(tied)}, which can put the "
            "estimate far off: use ties='jitter'.",
            positions,
            tuple(names),
        )


def tiny_cells(sample: Sample, options: EstimateOptions, local: Local) -> Iterator[Doubt]:
    if not (sample.numeric and any(each.labels for each in sample.variables)):
        return
    # Against one set of classes alone, a small class is still compared with all the rows.
    plain = not sample.given and sample.x.discrete != sample.y.discrete
    short = local.k[0] < (1 if plain else min(options.ks[0], 3))
    if short.mean() > NOTABLE_SHARE:
        names = tuple(column.name for each in sample.variables for column in each.labels)
        yield Doubt(
            "tiny cells",
            f"{short.sum():,} of {len(short):,} rows share their classes of {listed(names)} with "
            "too few others to find neighbours, which pulls the estimate towards 0: read it as a "
            "lower bound.",
            sample.index.positions[short],
            names,
        )


def saturation(sample: Sample, options: EstimateOptions, local: Local) -> Iterator[Doubt]:
    if not saturated(sample, options, local)[0]:
        return
    most, mi, units = ceiling(sample, options, local)[0], local.mi[0], options.units
    cause = f"{sample.x.name!r} and {sample.y.name!r} hold the same values"
    if not identical(sample.x, sample.y):
        limit = f"{options.in_units(most.mean()):.2f} {units}"
        cause = f"k={options.ks[0]} on {len(mi):,} rows cannot give more than {limit}"
    yield Doubt(
        "saturation",
        f"The information is at least {options.in_units(mi.mean()):.2f} {units}, and may be far "
        f"higher or infinite: the estimate is saturated, since {cause}.",
        sample.index.positions[most - mi < HEADROOM],
    )


def too_few_rows(sample: Sample, options: EstimateOptions) -> Iterator[Doubt]:
    rows, k = len(sample.index), options.ks[0]
    # A view counts as one dimension: its search has left out what the rows cannot resolve.
    dimensions = sum(1 if each.view else len(each.numbers) for each in sample.numeric)
    # With fewer than k·2^d rows, a box of k neighbours spans over half of every axis.
    if dimensions and rows < max(FEWEST_ROWS, k * 2**dimensions):
        yield Doubt(
            "few rows",
            f"{rows:,} rows are too few for {counted(dimensions, 'dimension')} at k={k}, so "
            "the estimate misses dependence: read it as a lower bound.",
        )


def fixed_classes(sample: Sample) -> Iterator[Doubt]:
    """Warn if z nearly fixes the classes: the evidence is at a boundary that shuffling blurs."""
    joint, given = sample.joint, sample.given
    if not (given and given.numbers and sample.x.discrete and sample.y.discrete):
        return
    if max(joint.permutation.mixing(each.classes) for each in (sample.x, sample.y)) < NEARLY_FIXED:
        yield Doubt(
            "fixed classes",
            f"{given.name!r} largely fixes the classes of both {sample.x.name!r} and "
            f"{sample.y.name!r}, so the few rows at their boundaries decide, and the p-value may "
            "be too low: trust only a very small one, or use the numbers behind the classes.",
        )


def missed_trend(sample: Sample) -> Iterator[Doubt]:
    joint, given = sample.joint, sample.given
    if given and joint.permutation.misses_trend(joint.window):
        yield Doubt(
            "trend",
            f"{getattr(sample, joint.permuted).name!r} follows {given.name!r} in more detail than "
            "a smooth trend can, so the p-value may be too low: use fewer given columns.",
        )
