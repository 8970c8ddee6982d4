"""The bias of plug-in mutual information between classes, and its correction row by row.

ln(n + 1) overstates the log of a cell's rate, and ψ(n + 1) does not, unless the cell is so sparse
that its row may be alone there. What those rows lack is worked out as in Good and Turing's
estimate of unseen classes: from how many rows have one cellmate, against how many have none.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import exp1, psi

from critickit.core.arrays import Floats
from critickit.core.spaces import Space
from critickit.core.window import Window

#: Beyond this, exp(u) overflows, and exp(u) E₁(u) is 1/u and negligible.
LARGEST_EXPONENT = 500


@dataclass(frozen=True, eq=False)
class Classmates:
    """For each row, the other rows that share its classes of (x, y, z), (x, z), (y, z) and z."""

    xyz: Floats
    xz: Floats
    yz: Floats
    z: Floats

    def plain(self) -> Floats:
        return np.log((self.xyz + 1) * (self.z + 1) / ((self.xz + 1) * (self.yz + 1)))

    def digamma(self) -> Floats:
        local: Floats = psi(self.xyz + 1) + psi(self.z + 1) - (psi(self.xz + 1) + psi(self.yz + 1))
        return local

    def in_clumps_of(self, size: float) -> "Classmates":
        """The effective counts, where ``size`` related rows count as one independent row."""
        return Classmates(self.xyz / size, self.xz / size, self.yz / size, self.z / size)

    def corrected(self) -> Floats:
        """Bias-corrected local MI, whose mean is 0 for independent classes, however many."""
        plain = self.plain()
        if self._one_fixes_the_other():
            return plain
        local = self.digamma() - self._unseen()
        # A balanced design is more even than any sample, and has no such bias to take away.
        found = float(plain.mean())
        floor = -min(max(found, 0), 0.5 / math.sqrt(len(plain)))
        if local.mean() >= floor:
            return local
        if found <= floor:
            return plain - found
        return plain + (local - plain) * (found - floor) / (found - float(local.mean()))

    def _one_fixes_the_other(self) -> bool:
        """Whether one side is a function of the other, and not just because most rows are alone."""
        sides = self.xz, self.yz
        return any(np.array_equal(side, self.xyz) and (side > 0).mean() > 0.5 for side in sides)

    def _unseen(self) -> Floats:
        """The Good-Turing term of a row alone in its cell: Σ over j > n of (1 − p)^(j − n) / j.

        Its n classmates on one side all missed its class on the other, which has a share p. The
        sum is what ψ(1) would lose if more classmates were drawn until one shared the cell. It is
        taken as an integral.
        """
        alone, unseen = self.xyz == 0, np.zeros(len(self.xyz))
        if not alone.any():
            return unseen
        sides = self.xz[alone], self.yz[alone]
        few, many, others = np.minimum(*sides), np.maximum(*sides), self.z[alone]
        share = _smoothed(many) / (_smoothed(others) - few)
        rate = -np.log1p(-share.clip(max=1 - 1e-12)) * self._sparse_lift()
        exponent = (rate * _smoothed(few)).clip(max=LARGEST_EXPONENT)
        unseen[alone] = np.exp(exponent * few / _smoothed(few)) * exp1(exponent)
        return unseen

    def _sparse_lift(self) -> float:
        """How many times as full the sparse cells are as independence would make them.

        Shrunk to 1 by the non-negative garrotte, since a few pairs of rows give a noisy ratio.
        """
        outside = self.z - self.xz - self.yz
        odds = self.xz * self.yz / (outside.clip(min=0) + 1)  # of one cellmate, against none
        expected = odds[self.xyz == 0].sum() + 1
        paired = np.count_nonzero((np.rint(self.xyz) == 1) & (outside >= 0)) + 1
        log_lift, variance = np.log(paired / expected), 4 / max(paired, expected)
        return float(np.exp(log_lift * (1 - 4 * variance / max(log_lift**2, 4 * variance))))


def correction(x: Space, y: Space, z: Space | None, window: Window | None) -> Floats:
    """The bias correction to add to each row's local MI, where x and y both have classes."""
    given = Space.empty(len(x)) if z is None else z
    with_numbers = any(space.dimensions for space in (x, y, given))
    x, y, given = (Space.of_classes(space.cells) for space in (x, y, given))
    spaces = (x & y & given, x & given, y & given, given)
    counts = Classmates(*(space.classmates(window).astype(float) for space in spaces))
    clump = 1 + float(np.mean(spaces[0].classmates() - counts.xyz))
    # The classes' part in a KSG value is the digamma form, but a row with no neighbour adds 0.
    counted = counts.digamma() * (counts.xyz > 0) if with_numbers else counts.plain()
    return counts.in_clumps_of(clump).corrected() - counted


def class_entropy(x: Space) -> Floats:
    """Local entropy that allows for unseen classes, after Chao, Wang and Jost (2013)."""
    mates = x.classmates()
    alone, paired = (int(np.count_nonzero(mates == count)) + 1 for count in (0, 1))
    rate = min(paired / alone, LARGEST_EXPONENT)
    local: Floats = psi(len(x)) - psi(mates + 1) + (mates == 0) * np.exp(rate) * exp1(rate)
    return local


def _smoothed(count: Floats) -> Floats:
    """exp ψ(n + 1), which is about n + ½."""
    return np.asarray(np.exp(psi(count + 1)))
