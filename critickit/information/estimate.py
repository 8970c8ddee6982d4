"""One estimate of mutual information, with its doubts, and the Dataset that reports it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from critickit.arguments import whole_number
from critickit.core.arrays import Floats
from critickit.core.ksg import NO_ROW, Local
from critickit.core.progress import job
from critickit.information.doubts import doubts_about
from critickit.information.inputs import DataArgument, read_inputs
from critickit.information.joint import Method
from critickit.information.lags import lagged_problems, read_lags
from critickit.information.options import EstimateOptions, check_k
from critickit.information.problem import Problem, prepare
from critickit.report import Doubt, Report, warn

#: Plain counts give equal estimates from sums in different orders.
ROUNDING = 1e-12

#: The variables of a result: each one's dimensions and values.
Arrays = dict[str, tuple[tuple[str, ...], NDArray[np.generic]]]


@dataclass(frozen=True, eq=False)
class Estimate:
    problem: Problem
    options: EstimateOptions
    local: Local
    #: In nats, each along k: ``mi``, and those that were asked for, such as ``std_error``.
    summary: dict[str, Floats]

    @classmethod
    def of(cls, problem: Problem, options: EstimateOptions) -> "Estimate":
        """Doubts are left for the caller to raise."""
        joint, ks, estimator = problem.joint, options.ks, options.estimator
        if problem.given and estimator == "ksg2":
            raise ValueError("given= has no formula with estimator='ksg2'. Use estimator='ksg1'.")
        if problem.numeric or joint.window:
            check_k(max(ks), len(joint), options.theiler)
        elif max(ks) > 3:  # counts need no neighbours, so the default k suits any number of rows
            check_k(max(ks), len(joint))
        local = joint.local(ks, estimator)
        summary = {"mi": local.mi.mean(axis=1)}
        if options.std_error:
            summary["std_error"] = joint.std_error(ks, estimator, options.seed)
        if options.permutations:
            null = joint.null(ks, estimator, options.permutations, options.seed)
            summary |= against_null(summary["mi"], null) | {"null_mi": null}
        return cls(problem, options, local, summary)

    @classmethod
    def read(
        cls,
        arguments: Mapping[str, object],
        table: DataArgument | None,
        options: EstimateOptions,
        lag: int = 0,
        past: int = 0,
    ) -> "Estimate":
        """From the user's x, y and given, raising each doubt as a warning."""
        report, (lag,), past = Report(), read_lags(lag), whole_number("past", past)
        inputs = read_inputs(arguments, table, report)
        if lag or past:
            (problem,) = lagged_problems(inputs, [lag], past, options, report)
        else:
            problem = prepare(inputs, options, report)
        with job():
            estimate = cls.of(problem, options)
            estimate.warn()
        return estimate

    @cached_property
    def doubts(self) -> list[Doubt]:
        return self.find_doubts()

    def find_doubts(self) -> list[Doubt]:
        """For a pool's threads: in Python 3.11 all estimates share the lock of ``doubts``."""
        return doubts_about(self.problem, self.options, self.local, self.summary.get("null_mi"))

    def warn(self) -> None:
        for doubt in self.doubts:
            warn(doubt)

    @property
    def method(self) -> Method:
        return self.problem.joint.method(self.options.estimator)

    @property
    def null_method(self) -> str:
        """How the null distribution cuts x loose from y, in words."""
        joint = self.problem.joint
        if joint.z is None:
            return "shifting y in time" if joint.least_shift else "shuffling y"
        moved: str = joint.redrawn
        has_trend = getattr(joint, moved).dimensions and (joint.z.dimensions or joint.least_shift)
        if has_trend:
            moved = f"what z does not explain of {moved}"
        if joint.least_shift:
            return f"shifting {moved} in time"
        return f"shuffling {moved} among rows that are alike in z"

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

    def arrays(self) -> Arrays:
        local = self.local
        by_row = {
            "local_mi": self.options.in_units(local.mi),
            **local.counts,
            "radius": local.radius,
            "radius_x": local.radius_x,
            "radius_y": local.radius_y,
        }
        arrays: Arrays = {
            name: (("k", "permutation")[: values.ndim], values)
            for name, values in self.in_units().items()
        }
        arrays |= {name: (("k", "sample"), values.copy()) for name, values in by_row.items()}
        # NO_ROW picks the last entry, so it stays as it is.
        positions = np.append(self.problem.index.positions, NO_ROW)
        return arrays | {"neighbours": (("sample", "neighbour"), positions[local.neighbours])}

    def dataset(self, arrays: Arrays | None = None) -> xr.Dataset:
        """The estimate's own arrays, or those of a scan that it stands for."""
        options, attrs = self.options, self._attrs()
        if arrays is None:
            arrays = self.arrays()
            if self.problem.lag or self.problem.past:
                attrs["lag"] = self.problem.lag
        if options.several_k:
            return self.problem.index.dataset(arrays, attrs=attrs).assign_coords(k=options.ks)
        single = {name: _without_k(*array) for name, array in arrays.items()}
        return self.problem.index.dataset(single, attrs=attrs)

    def _attrs(self) -> dict[str, str | int]:
        problem, options = self.problem, self.options
        return {
            **(problem.names or {each.argument: each.name for each in problem.variables}),
            **({"past": problem.past} if problem.past else {}),
            **({} if options.several_k else {"k": options.ks[0]}),
            "estimator": "ksg1" if self.method in ("conditional", "mixed") else self.method,
            "scale": options.scale or "none",
            "ties": options.ties,
            "theiler": options.theiler,
            "units": options.units,
            **self.report.attrs(),
        }


def against_null(mi: Floats, null: Floats) -> dict[str, Floats]:
    """The p-value and the 95% band, from null estimates along the last axis."""
    as_high = (null >= mi[..., None] - ROUNDING).sum(axis=-1)
    low, high = np.quantile(null, [0.025, 0.975], axis=-1)
    # The data's own order is one of the permutations, so the p-value is never 0.
    return {"p_value": (as_high + 1) / (null.shape[-1] + 1), "null_low": low, "null_high": high}


def _without_k(dims: tuple[str, ...], values: NDArray[np.generic]) -> object:
    if "k" not in dims:
        return dims, values
    return tuple(dim for dim in dims if dim != "k"), values.squeeze(dims.index("k"))
