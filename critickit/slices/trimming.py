"""Fitting a box to the losses, since a search favours the corner that chance made the worst."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from critickit.core.arrays import Bools, Floats, Ints
from critickit.slices.boxes import Box, Conditions
from critickit.slices.significance import z_score

#: The rows that a looser condition lets in are like those within if their excess falls short by
#: under so many standard errors, or by under this share of it.
ALIKE, SLIGHT = 3.6, 0.3
#: A box ends where the excess falls to this share of its own.
EDGE = 0.5
#: In standard errors: the most that a condition gains from also telling in the other rows. To be
#: kept for that, it must tell by more than luck would.
MOST_SUPPORT, LUCK = 3, 1.5
#: A column offers about so many unrelated conditions, of which a search may pick the luckiest.
CHANCES = 40
MOST_MOVES = 8


@dataclass(frozen=True, eq=False)
class Trimmer:
    """Refines a box's conditions. ``excess`` is NaN in hidden rows; ``barred`` rows stay out."""

    conditions: Conditions
    excess: Floats
    barred: Bools
    blocks: Ints

    def fitted(self, box: Box) -> Box:
        """Drop or replace conditions until the box ends where the high loss does."""
        for _ in range(MOST_MOVES):
            gains = {each: self._gains(box, each) for each in sorted(box)}
            worst = max(gains, key=lambda each: gains[each].max(), default=None)
            if worst is None or gains[worst].max() <= 0:
                break
            box -= {worst}
            if gains[worst][-1] < np.inf:
                box |= {int(gains[worst].argmax())}
        return box

    def sharpened(self, box: Box) -> Box:
        """Move each condition's edge to where the loss changes, within its own column."""
        for condition in sorted(box):
            column = self.conditions.place(condition)[0]
            start, end = self.conditions.starts[column : column + 2]
            if (gains := self._gains(box, condition)[start:end]).max() > 0:
                box = box - {condition} | {int(start + gains.argmax())}
        return box

    def pruned(self, box: Box) -> Box:
        """Drop the weakest condition for as long as the best of many null ones could match it."""
        luckiest = np.sqrt(2 * np.log(CHANCES * len(self.conditions.masks)))
        while box:
            least, weakest = min((self._evidence(box, each), each) for each in box)
            if least >= luckiest:
                break
            box -= {weakest}
        return box

    def _gains(self, box: Box, condition: int) -> Floats:
        """The gain from swapping this condition for each other one and, last, from dropping it."""
        totals, excess = self.conditions.totals, self.excess
        around, meets = self._sides(box, condition)
        inside, beside = self._seen & around & meets, self._seen & around & ~meets
        # The count, total excess and barred count of the rows that each swap would let in.
        count = np.append(totals(beside), beside.sum())
        total = np.append(totals(beside, excess), excess[beside].sum())
        overlap = np.append(totals(around & self.barred), (around & self.barred).sum())
        if not (own := excess[inside]).size:
            return np.zeros(len(count))
        error = max(own.std(), self._spread) * np.sqrt(count + count**2 / len(own))
        limit = ALIKE - np.clip(self._z(meets, ~around), 0, MOST_SUPPORT)
        expected = count * own.mean()
        allowed = (expected - total <= np.maximum(error * limit, expected * SLIGHT)) & (
            overlap == 0
        )
        edge = EDGE * own.mean()
        shed = (own - edge).sum() - totals(inside, excess - edge)
        # Shorter descriptions are preferred, so dropping a condition needs only half of EDGE.
        dropping = np.inf if total[-1] >= EDGE / 2 * expected[-1] else 0
        gains = np.append((total - EDGE * expected)[:-1] - shed, dropping)
        return np.where(allowed, gains, 0).round(9)

    def _evidence(self, box: Box, condition: int) -> float:
        """The z-score for a lower loss in the rows that this condition alone keeps out.

        It is −∞ if those rows fail too, even if clearly less, so that one fault is one group.
        """
        around, meets = self._sides(box, condition)
        if len(box) > 1 and (around & self.barred).any():
            return np.inf
        own, others = (self.excess[self._seen & around & side] for side in (meets, ~meets))
        if len(box) > 1 and own.size and others.size and others.mean() >= EDGE * own.mean():
            return -np.inf
        support = np.clip(self._z(meets, ~around) - LUCK, 0, MOST_SUPPORT)
        return self._z(meets, around) + float(support)

    def _sides(self, box: Box, condition: int) -> tuple[Bools, Bools]:
        """The rows that meet the box's other conditions, and those that meet this one."""
        return self.conditions.inside(box - {condition}), self.conditions.inside(Box([condition]))

    def _z(self, meets: Bools, among: Bools) -> float:
        rows = among & self._seen & ~self.barred
        return z_score(meets[rows], self.excess[rows], self.blocks[rows])

    @cached_property
    def _seen(self) -> Bools:
        return ~np.isnan(self.excess)

    @cached_property
    def _spread(self) -> float:
        """The losses' deviation, widened by the design effect of related rows."""
        totals = np.bincount(self.blocks[self._seen], self.excess[self._seen])
        return float(np.sqrt(totals @ totals / self._seen.sum()))
