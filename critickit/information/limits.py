"""The two limits of an estimate: the noise that chance gives it, and the most that it can show."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import psi

from critickit.core.arrays import Floats
from critickit.core.ksg import Local, correlation
from critickit.information.inputs import EstimateOptions
from critickit.information.joint import JointSpace
from critickit.information.sample import Sample
from critickit.information.standard_error import degrees_of_freedom
from critickit.information.variables import identical

#: A test's level, and the permutations that a p-value needs to reach it.
LEVEL, FEWEST_PERMUTATIONS = 0.05, 19
#: Standard errors to either side of a 95% interval.
Z_95 = 1.96
#: In nats. An estimate this near its ceiling may be saturated.
HEADROOM = 1
#: Chance puts no estimate this many deviations below 0.
IMPOSSIBLE = 3


class Noise(NamedTuple):
    """An estimate's approximate mean and standard deviation under independence."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, joint: JointSpace, k: int) -> Self:
        rows = float(len(joint))
        if window := joint.window:  # a group is one piece of evidence, and a memory fades
            rows /= window.hidden().mean() ** (0.5 if window.width else 1)
        if joint.method("ksg1") == "counts":
            # 2 N I follows χ², in no more cells than there are rows.
            freedom = degrees_of_freedom(joint.x, joint.y, joint.z)
            mean = 0.0 if joint.corrected else freedom / (2 * rows)
            return cls(mean, math.sqrt(2 * min(freedom, 2 * rows)) / (2 * rows))
        # A side of classes varies only as often as two rows differ in it: Gini's impurity.
        classes = [side for side in (joint.x, joint.y) if not side.dimensions]
        impurity = math.prod(1 - (side.classmates().mean() + 1) / len(joint) for side in classes)
        return cls(0.0, math.sqrt(1.5 * impurity / (k * rows)))

    def explains(self, nats: float) -> bool:
        return bool(nats <= self.mean + Z_95 * self.deviation)

    def within_limits(self, nats: float) -> bool:
        """Whether an estimate is too high to have a `shortfall`, and too low to be `saturated`."""
        return bool(-IMPOSSIBLE * self.deviation <= nats <= HEADROOM)


class Correlation(NamedTuple):
    """Mutual information as an equivalent correlation, from 0 to 1."""

    value: float
    #: A rough 95% interval, where the value is so near 0 that noise or bias could be half of it.
    interval: tuple[float, float] | None
    by_chance: bool

    @classmethod
    def of(cls, joint: JointSpace, k: int, nats: float, error: float | None = None) -> Self:
        """Convert an estimate in nats. ``error`` is its standard error, if that is known."""
        noise = Noise.of(joint, k)
        net = nats - noise.mean
        # Dependence adds the variance of the rows' local values, which for a weak one is 2 I.
        error = error or math.sqrt(noise.deviation**2 + 2 * max(net, 0) / len(joint))
        low, high = net - Z_95 * error, max(max(net, 0) + Z_95 * error, nats)
        value, *ends = correlation([nats, low, high], joint.ceiling).tolist()
        interval = (ends[0], ends[1]) if low < nats / 2 and ends[1] else None
        return cls(value, interval, noise.explains(nats))

    def __str__(self) -> str:
        ends = " ({:.2f} to {:.2f})".format(*self.interval) if self.interval else ""
        return f"{self.value:.2f}{ends}{', which chance could give' * self.by_chance}"


def shortfall(joint: JointSpace, ks: Sequence[int], nats: Floats) -> Floats:
    """The correction that raises each estimate to 0, if chance cannot put it so far below.

    KSG is biased below 0 on rows that are spread more evenly than a random sample, as in a designed
    experiment. Tests and error bars use the uncorrected estimate.
    """
    if not joint.corrected or nats.min() >= 0:
        return np.zeros(len(ks))
    deviations = np.array([Noise.of(joint, k).deviation for k in ks])
    return np.where(nats < -IMPOSSIBLE * deviations, -nats, 0.0)


def ceiling(sample: Sample, options: EstimateOptions, local: Local) -> Floats:
    """The upper bound on each row's local MI for each k, where strips hold only neighbours."""
    ks = np.array(options.ks)[:, None]
    crowd = local.counts["n_z"] + 1 if sample.given else len(sample.index)
    return np.asarray(psi(crowd) - psi(ks) - (options.estimator == "ksg2") / ks)


def saturated(sample: Sample, options: EstimateOptions, local: Local) -> list[bool]:
    """For each k, whether the estimate is only a lower bound, which it never is for classes."""
    if not (sample.x.numbers and sample.y.numbers):
        return [False] * len(options.ks)
    if identical(sample.x, sample.y):
        return [True] * len(options.ks)
    if (mi := local.mean).max() <= HEADROOM:
        return [False] * len(options.ks)
    room = ceiling(sample, options, local).mean(axis=1) - mi
    at_ceiling: list[bool] = ((room < HEADROOM) & (mi > np.maximum(2 * room, HEADROOM))).tolist()
    return at_ceiling
