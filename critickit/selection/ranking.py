"""Every row's score as the next pick, and the terms that make up its gain."""

from dataclasses import dataclass

import numpy as np

from critickit.core.arrays import Floats, Ints
from critickit.core.criticisms import CriticismSums, Rule
from critickit.core.exact_rescoring import Scores, best
from critickit.core.prototypes import Coverage
from critickit.selection.far_rows import InertiaDrops
from critickit.selection.history import State


@dataclass(frozen=True, eq=False)
class Ranking:
    """The candidates for a criticism under ``rule``, or else for a prototype."""

    state: State
    rule: Rule | None
    coverage: Coverage
    criticisms: CriticismSums | None
    scores: Scores
    #: The rows that a greedy step may not take.
    barred: Ints
    #: Scores this close are a tie.
    tolerance: float
    #: The terms of a far criticism's score.
    drops: InertiaDrops | None = None

    def winner(self) -> int | None:
        return best(self.scores.values, self.barred, self.tolerance)

    def rivals(self, row: int, count: int) -> list[int]:
        """The best candidates other than ``row``, best first."""
        rows, tolerance = [row], self.tolerance
        for _ in range(count):
            if (rival := best(self.scores.values, np.append(self.barred, rows), tolerance)) is None:
                break
            rows.append(rival)
        return rows[1:]

    def is_candidate(self, row: int) -> bool:
        return row not in self.barred and bool(self.scores.values[row] > -np.inf)

    def rank(self, row: int) -> tuple[int, int]:
        """The row's place among the candidates, and their number."""
        scores, tolerance = self.scores.values.copy(), self.tolerance
        own, scores[self.barred[self.barred != row]] = scores[row], -np.inf
        ahead = (scores[:row] >= own - tolerance).sum() + (scores[row:] > own + tolerance).sum()
        return int(ahead) + 1, int((scores > -np.inf).sum())

    def means(self) -> Floats:
        """The kernel means behind the scores: exact for the contenders."""
        means, checked = self.coverage.gram.means.values.copy(), self.scores.checked
        means[list(checked)] = list(checked.values())
        return means

    def witness(self) -> Floats:
        """The witness that the rule scores. Under "iterative", criticisms count as prototypes."""
        if self.criticisms and self.rule:
            return self.means() - self.criticisms.density(self.coverage, self.rule)
        return self.means() - self.coverage.density

    def terms(self, row: int) -> tuple[float, ...]:
        """The parts of a row's gain, such as a criticism's witness and diversity."""
        if self.drops:
            return float(self.drops.before[row]), -float(self.drops.after[row])
        if self.rule is None:
            mean = self.scores.checked.get(row, self.coverage.gram.means.values[row])
            return self.coverage.terms(row, float(mean))
        reward = float(self.rule.reward(self.witness()[row]))
        return reward, float(self.scores.values[row] - reward)

    def gain(self, row: int) -> float:
        return float(self._gains(self.scores.values[row : row + 1])[0])

    def gains(self) -> Floats:
        """Every row's gain, with NaN where it is not eligible."""
        gains = self._gains(self.scores.values)
        gains[self.barred] = np.nan
        return gains

    def _gains(self, scores: Floats) -> Floats:
        if self.rule:
            return np.where(scores > -np.inf, scores, np.nan)
        return self.coverage.gain(scores)
