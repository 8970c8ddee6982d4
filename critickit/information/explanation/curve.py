"""The estimate against k, for each estimator that applies. It is worked out a piece at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from critickit.core.arrays import Floats
from critickit.information.estimate import Estimate, band
from critickit.information.inputs import ESTIMATORS, MOST_NEIGHBOURS, Estimator
from critickit.information.limits import shortfall
from critickit.information.sample import Sample

#: The estimate itself, its standard error, and the top of the band of chance, in their order.
Quantity = Literal["mi", "std_error", "null_high"]
QUANTITIES: tuple[Quantity, ...] = ("mi", "std_error", "null_high")

KS = (1, 2, 3, 5, 10, 20)
PERMUTATIONS = 39
#: Up to this many values (rows times columns), the curve without errors is computed unasked.
QUICK = 6000


@dataclass(frozen=True, eq=False)
class Curve:
    sample: Sample
    #: In nats, for each estimator and k: what has been worked out so far.
    points: dict[tuple[Estimator, int], dict[str, float]] = field(default_factory=dict)

    @property
    def has_line(self) -> bool:
        return len({k for _, k in self.points}) > 1

    def through(self, estimate: Estimate) -> "Curve":
        """The curve with this estimate's point added, and ``mi`` at every k if that is quick."""
        sample = estimate.sample
        curve = self if self.sample is sample else Curve(sample)
        own = {"mi": estimate.summary["mi"]}
        curve = curve._with(estimate.options.estimator, estimate.options.ks, own)
        columns = sum(len(each.columns) for each in sample.variables)
        if estimate.method != "counts" and columns * len(sample.index) <= QUICK:
            *_, curve = curve, *curve.growing(estimate, ("mi",))
        return curve

    def growing(
        self, estimate: Estimate, quantities: tuple[Quantity, ...] = QUANTITIES
    ) -> Iterator["Curve"]:
        """Yield the curve after each missing piece is computed, the cheapest first."""
        curve = self
        for quantity, estimator, ks in self.lacking(estimate, quantities):
            curve = curve._with(estimator, ks, _measure(estimate, quantity, estimator, ks))
            yield curve

    def lacking(
        self, estimate: Estimate, quantities: tuple[Quantity, ...] = QUANTITIES
    ) -> list[tuple[Quantity, Estimator, list[int]]]:
        joint, options = self.sample.joint, estimate.options
        fitting = {
            k
            for k in (*KS, *options.ks)
            if 4 * joint.smallest_part(k) <= len(joint) and k * len(joint) <= MOST_NEIGHBOURS
        }
        pieces = []
        for quantity in quantities:
            # Error bars split the rows, so a k that is large for the data goes without.
            wanted = sorted(fitting if quantity == "std_error" else {*fitting, *options.ks})
            for estimator in estimators(estimate):
                if ks := [k for k in wanted if quantity not in self.points.get((estimator, k), ())]:
                    pieces.append((quantity, estimator, ks))
        return pieces

    def _with(self, estimator: Estimator, ks: list[int], values: dict[str, Floats]) -> "Curve":
        points = dict(self.points)
        for place, k in enumerate(ks):
            found = {name: float(each[place]) for name, each in values.items()}
            points[estimator, k] = points.get((estimator, k), {}) | found
        return Curve(self.sample, points)


def estimators(estimate: Estimate) -> list[Estimator]:
    """The estimators that apply to this sample, the estimate's own first."""
    own = estimate.options.estimator
    return [own, *(each for each in ESTIMATORS if each != own and estimate.method in ESTIMATORS)]


def _measure(
    estimate: Estimate, quantity: Quantity, estimator: Estimator, ks: list[int]
) -> dict[str, Floats]:
    joint, seed = estimate.sample.joint, estimate.options.seed
    if quantity == "mi":
        mi = joint.mi(ks, estimator)
        return {"mi": mi + shortfall(joint, ks, mi)}
    if quantity == "std_error":
        return {"std_error": joint.std_error(ks, estimator, seed)}
    return band(joint.null(ks, estimator, PERMUTATIONS, seed))
