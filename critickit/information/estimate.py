"""One estimate of mutual information, and the Dataset that reports it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from critickit.core import ksg
from critickit.core.arrays import Bools, Floats
from critickit.core.ksg import NO_ROW, Local
from critickit.core.progress import job
from critickit.core.ranks import p_values
from critickit.data.index import Arrays, SampleIndex
from critickit.information.doubts import doubts_about
from critickit.information.inputs import EstimateOptions, Inputs, Steps, check_k, read_lags
from critickit.information.joint import Method
from critickit.information.limits import FEWEST_PERMUTATIONS, LEVEL, Noise, saturated, shortfall
from critickit.information.sample import Sample
from critickit.information.series.samples import lagged_samples, sample_of
from critickit.information.treatment import Treatment
from critickit.information.variables import variable_name
from critickit.report import Doubt, Report, warn

RAISED = (
    "The estimate lay further below 0 than chance can put it, as when rows are evenly designed and "
    "not sampled, so a correction raises it to 0."
)


@dataclass(frozen=True, eq=False)
class Estimate:
    sample: Sample
    options: EstimateOptions
    local: Local
    #: In nats, each along k: ``mi``, and those that were asked for, such as ``std_error``.
    summary: dict[str, Floats]
    #: Along k: the `shortfall` that ``mi`` includes.
    raised: Floats

    @classmethod
    def of(cls, sample: Sample, options: EstimateOptions) -> "Estimate":
        """Estimate the mutual information of a sample. The caller must raise any doubts."""
        joint, ks, estimator = sample.joint, options.ks, options.estimator
        if sample.given and estimator == "ksg2":
            cause = "given=" if "given" in sample.inputs.table.roles else "A link within groups"
            cause = "past=" if sample.past else cause
            raise ValueError(f"{cause} has no formula with estimator='ksg2'. Use estimator='ksg1'.")
        if sample.numeric or joint.window:
            check_k(max(ks), len(joint), joint.window)
        elif max(ks) > 3:  # counts need no neighbours, so the default k suits any number of rows
            check_k(max(ks), len(joint))
        local = joint.local(ks, estimator)
        summary = {"mi": local.mean}
        if sample.levels:
            summary["levels_mi"] = sample.levels.mi(ks, estimator)
        if options.std_error:
            summary["std_error"] = joint.std_error(ks, estimator, options.seed)
        if options.permutations:
            null = joint.null(ks, estimator, options.permutations, options.seed)
            summary |= against_null(summary["mi"], null) | {"null_mi": null}
        raised = shortfall(joint, ks, summary["mi"])
        if raised.any():
            local, summary["mi"] = local.corrected(raised[:, None]), summary["mi"] + raised
        return cls(sample, options, local, summary, raised)

    @classmethod
    def read(
        cls,
        arguments: Mapping[str, object],
        data: object,
        options: EstimateOptions,
        lag: int = 0,
        past: Steps = 0,
    ) -> "Estimate":
        """Estimate from the user's x, y, given, groups and time, and warn of each doubt."""
        report, past = Report(), options.depth(past)
        inputs = Inputs.read(arguments, data, options, report, lagged=bool(lag or past))
        (lag,) = read_lags(lag, past, len(inputs.index))
        with job():
            if lag or past:
                (sample,) = lagged_samples(inputs, [lag], past, options, report)
            else:
                sample = sample_of(inputs, options, report)
            estimate = cls.of(sample, options)
            estimate.warn()
        return estimate

    @cached_property
    def doubts(self) -> list[Doubt]:
        return doubts_about(self.sample, self.options, self.local, self.summary.get("null_mi"))

    def warn(self) -> None:
        for doubt in self.doubts:
            warn(doubt)

    @property
    def method(self) -> Method:
        return self.sample.joint.method(self.options.estimator)

    @property
    def report(self) -> Report:
        notes = [*self.sample.report.notes, *Treatment.of(self.sample.variables).notes()]
        if self.raised.any():
            notes.append(RAISED)
        if self.sample.levels:
            levels = self.options.in_units(self.summary["levels_mi"][0])
            notes.append(f"The levels themselves give {levels:.2f} {self.options.units}.")
        if self.flags["by_chance"][0] and self.summary["mi"][0] > 0:
            notes.append("Chance alone could give this estimate, and so its correlation.")
        return Report(notes, self.sample.report.doubts + self.doubts)

    @cached_property
    def flags(self) -> dict[str, Bools]:
        """For each k, whether chance could explain the estimate and if it is a lower bound."""
        if self.options.permutations >= FEWEST_PERMUTATIONS:
            by_chance = self.summary["p_value"] > LEVEL
        else:
            pairs = zip(self.options.ks, self.summary["mi"], strict=True)
            by_chance = np.array([Noise.of(self.sample.joint, k).explains(mi) for k, mi in pairs])
        at_least = saturated(self.sample, self.options, self.local)
        return {"by_chance": by_chance, "at_least": np.array(at_least)}

    def correlation(self, nats: ArrayLike) -> Floats:
        """Convert ``mi``, or an end of its band or interval, to a correlation from 0 to 1."""
        return ksg.correlation(nats, self.sample.joint.ceiling)

    def in_units(self) -> dict[str, Floats]:
        """The summary in the units that were asked for, with the correlation."""
        return {
            name: values if name == "p_value" else self.options.in_units(values)
            for name, values in self.summary.items()
        } | {"correlation": self.correlation(self.summary["mi"])}

    def normalized(self) -> dict[str, Floats]:
        """As ``in_units``, with the band and the error on the scale of the correlation."""
        summary = self.in_units()
        for name in summary.keys() & {"null_low", "null_high", "null_mi"}:
            summary[name] = self.correlation(self.summary[name])
        if "std_error" in summary:
            # Half the interval, since the slope that the delta method needs is infinite at 0.
            mi, error = self.summary["mi"].clip(min=0), self.summary["std_error"]
            summary["std_error"] = (self.correlation(mi + error) - self.correlation(mi - error)) / 2
        return summary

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
            for name, values in (self.in_units() | self.flags).items()
        }
        arrays |= {name: (("k", "sample"), values.copy()) for name, values in by_row.items()}
        if local.correction is not None:
            arrays["correction"] = ("k", "sample"), self.options.in_units(local.correction)
        # NO_ROW picks the last entry, so it stays as it is.
        positions = np.append(self.sample.index.positions, NO_ROW)
        return arrays | {"neighbours": (("sample", "neighbour"), positions[local.neighbours])}

    def dataset(self, arrays: Arrays | None = None, index: SampleIndex | None = None) -> xr.Dataset:
        """Build the result from this estimate's arrays, or from those of a scan over lags."""
        options, attrs, index = self.options, self._attrs(), index or self.sample.index
        if arrays is None:
            arrays = self.arrays()
            if self.sample.lag or self.sample.past:
                attrs["lag"] = self.sample.lag
        if options.several_k:
            return index.plain_dataset(arrays, attrs).assign_coords(k=options.ks)
        single = {name: _without_k(*array) for name, array in arrays.items()}
        return index.plain_dataset(single, attrs)

    def _attrs(self) -> dict[str, str | int]:
        sample, options = self.sample, self.options
        return {
            **{name: variable_name(name, each) for name, each in sample.inputs.columns.items()},
            **({"past": sample.past} if sample.past else {}),
            **({} if options.several_k else {"k": options.ks[0]}),
            "estimator": "ksg1" if self.method in ("conditional", "mixed") else self.method,
            "scale": options.scaling or "none",
            "ties": options.ties,
            "theiler": sample.joint.window.width if sample.joint.window else 0,
            "units": options.units,
            **self.report.attrs(),
        }


def against_null(mi: Floats, null: Floats) -> dict[str, Floats]:
    """The p-value and the 95% band, from null estimates along the last axis."""
    # The data's own order is one of the permutations, and reaches any observed value.
    by_k = [p_values(mi[..., k], np.append(scores, np.inf)) for k, scores in enumerate(null)]
    return {"p_value": np.stack(by_k, axis=-1), **band(null)}


def band(null: Floats) -> dict[str, Floats]:
    low, high = np.quantile(null, [0.025, 0.975], axis=-1)
    return {"null_low": low, "null_high": high}


def _without_k(dims: tuple[str, ...], values: NDArray[Any]) -> tuple[tuple[str, ...], NDArray[Any]]:
    if "k" not in dims:
        return dims, values
    place = dims.index("k")
    return dims[:place] + dims[place + 1 :], values.squeeze(place)
