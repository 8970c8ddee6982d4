"""One estimate of mutual information, with its doubts, and the Dataset that reports it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from critickit.core.arrays import Floats
from critickit.core.ksg import NO_ROW, Local
from critickit.information.diagnostics import doubts_about_data, doubts_about_estimate
from critickit.information.inputs import Table, read_inputs
from critickit.information.options import Options, check_k
from critickit.information.points import Method
from critickit.information.problem import Problem, prepare
from critickit.report import Doubt, Report, warn

#: Plain counts give equal estimates from sums in different orders.
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Estimate:
    problem: Problem
    options: Options
    local: Local
    #: In nats, each along k: ``mi``, and those that were asked for, such as ``std_error``.
    summary: dict[str, Floats]
    doubts: list[Doubt]

    @classmethod
    def of(cls, problem: Problem, options: Options) -> "Estimate":
        """Doubts are kept, and left for the caller to raise."""
        points, ks, estimator = problem.points, options.ks, options.estimator
        _refuse_without_formula(problem, options)
        if problem.numeric:
            check_k(max(ks), len(points), options.theiler)
        elif max(ks) > 3:  # counts need no neighbours, so the default k suits any number of rows
            check_k(max(ks), len(points))
        local = points.local(ks, estimator)
        summary = {"mi": local.mi.mean(axis=1)}
        if options.std_error:
            summary["std_error"] = points.std_error(ks, estimator, options.seed)
        if options.permutations:
            null = points.null(ks, estimator, options.permutations, options.seed)
            as_high = (null >= summary["mi"][:, None] - ROUNDING).sum(axis=1)
            # The data's own order is one of the permutations, so the p-value is never 0.
            summary["p_value"] = (as_high + 1) / (options.permutations + 1)
            summary["null_low"], summary["null_high"] = np.quantile(null, [0.025, 0.975], axis=1)
            summary["null_mi"] = null
        doubts = doubts_about_data(problem, options)
        doubts += doubts_about_estimate(problem, options, local)
        return cls(problem, options, local, summary, doubts)

    @classmethod
    def read(
        cls, arguments: Mapping[str, object], table: Table | None, options: Options
    ) -> "Estimate":
        """From the user's x, y and given, raising each doubt as a warning."""
        report = Report()
        if arguments.get("given") is None:
            arguments = {name: arguments[name] for name in ("x", "y")}
        problem = prepare(read_inputs(arguments, table, report), options, report)
        estimate = cls.of(problem, options)
        for doubt in estimate.doubts:
            warn(doubt)
        return estimate

    @property
    def method(self) -> Method:
        return self.problem.points.method(self.options.estimator)

    @property
    def report(self) -> Report:
        prepared = self.problem.report
        return Report(prepared.notes, prepared.doubts + self.doubts)

    def in_units(self) -> dict[str, Floats]:
        """The summary, in the units that were asked for."""
        return {
            name: values if name == "p_value" else self.options.in_units(values)
            for name, values in self.summary.items()
        }

    def dataset(self) -> xr.Dataset:
        problem, options, local = self.problem, self.options, self.local
        by_row = {
            "local_mi": options.in_units(local.mi),
            **local.counts,
            "radius": np.maximum(local.radius_x, local.radius_y),
            "radius_x": local.radius_x,
            "radius_y": local.radius_y,
        }
        variables: dict[str, Any] = {
            name: (("k", "permutation")[: values.ndim], values)
            for name, values in self.in_units().items()
        }
        variables |= {name: (("k", "sample"), values.copy()) for name, values in by_row.items()}
        # NO_ROW picks the last entry, so it stays as it is.
        positions = np.append(problem.index.positions, NO_ROW)
        variables["neighbours"] = (("sample", "neighbour"), positions[local.neighbours])

        result = problem.index.dataset(variables, attrs=self._attrs())
        return result.assign_coords(k=options.ks) if options.several_k else result.squeeze("k")

    def _attrs(self) -> dict[str, str | int]:
        options = self.options
        return {
            **{each.argument: each.name for each in self.problem.variables},
            **({} if options.several_k else {"k": options.ks[0]}),
            "estimator": "ksg1" if self.method == "conditional" else self.method,
            "scale": options.scale or "none",
            "ties": options.ties,
            "theiler": options.theiler,
            "units": options.units,
            **self.report.attrs(),
        }


def _refuse_without_formula(problem: Problem, options: Options) -> None:
    if problem.given and options.estimator == "ksg2":
        raise ValueError("given= has no formula with estimator='ksg2'. Use estimator='ksg1'.")
    if problem.given and options.permutations:
        raise ValueError(
            "given= cannot be used with permutations=: shuffling also cuts the link to the given "
            "variable, so the p-value would be wrong. Use std_error=True instead."
        )
