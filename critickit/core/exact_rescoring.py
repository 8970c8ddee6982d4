"""Finding the best row where the kernel means are estimates: its rivals are checked exactly."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from critickit.core.arrays import Floats, Ints
from critickit.core.gram import Gram

#: The scores of some rows, from their kernel means. No score moves by more than its mean does.
Score = Callable[[Floats, slice | Ints], Floats]

#: With landmarks, a pick rescores this many distinct rows, drawn from this many top estimates.
MOST_CHECKED, MOST_SEARCHED = 32, 256
#: Rounding may set the estimates of two equal rows this far apart.
COPY_ERROR = 1e-6


@dataclass(frozen=True, eq=False)
class Scores:
    values: Floats
    #: The exact kernel means, by row, that took the place of estimates.
    checked: dict[int, float]


def best(scores: Floats, barred: Ints, tolerance: float) -> int | None:
    """Take the argmax, with ties within ``tolerance`` to the first row. None if all are barred."""
    scores = _without(scores, barred)
    top = scores.max()
    return None if top == -np.inf else int(np.argmax(scores >= top - tolerance))


def rescored(gram: Gram, score: Score, barred: Ints, also: Iterable[int] = ()) -> Scores:
    """Score every row: exactly for the winner, any row that might beat it, and ``also``."""
    scores = Scores(score(gram.means.values, slice(None)), {})
    if not gram.means.margin:
        return scores

    def correct(rows: Ints, means: Floats) -> None:
        scores.values[rows] = score(means, rows)
        scores.checked.update(zip(rows.tolist(), means.tolist(), strict=True))

    def correct_one(row: int) -> None:
        correct(np.array([row]), np.array([gram.own_mean(row)]))

    eligible = _without(scores.values, barred)
    if eligible[leader := int(eligible.argmax())] > -np.inf:
        correct_one(leader)
        eligible[leader] = -np.inf
        rivals = np.flatnonzero(eligible >= scores.values[leader] - gram.means.margin)
        if len(rivals):
            correct(*_checked(gram, rivals, eligible[rivals]))
            checked = np.sort(list(scores.checked))
            exact = scores.values[checked]
            winner = int(checked[np.argmax(exact >= exact.max() - gram.tolerance)])
            correct_one(winner)
            # Rivals that there was no time to check must not win on their estimates.
            rest = np.setdiff1d(rivals, checked, assume_unique=True)
            scores.values[rest] = np.minimum(eligible[rest], exact.max() - 2 * gram.tolerance)
    for row in also:
        correct_one(row)
    return scores


def _checked(gram: Gram, rivals: Ints, estimates: Floats) -> tuple[Ints, Floats]:
    """Compute exact means for all the rivals or, with landmarks, for the best of them."""
    if not gram.means.fit_error:
        return gram.checked_means(rivals, None)
    if len(rivals) > MOST_SEARCHED:
        cut = np.partition(estimates, -MOST_SEARCHED)[-MOST_SEARCHED]
        high = estimates >= cut - min(COPY_ERROR, gram.means.fit_error / 10)
        rivals, estimates = rivals[high], estimates[high]
    return gram.checked_means(rivals[np.argsort(-estimates, kind="stable")], MOST_CHECKED)


def _without(scores: Floats, barred: Ints) -> Floats:
    scores = scores.copy()
    scores[barred] = -np.inf
    return scores
