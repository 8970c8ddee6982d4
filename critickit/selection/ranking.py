"""Every row's claim to be the next pick."""

from dataclasses import dataclass

import numpy as np

from critickit.core.arrays import Floats, Ints
from critickit.core.contenders import Scores, best
from critickit.core.criticisms import CriticismSums, Rule
from critickit.core.prototypes import Coverage
from critickit.selection.history import State


@dataclass(frozen=True, eq=False)
class Ranking:
    """For a criticism under ``rule``, or else for a prototype."""

    state: State
    rule: Rule | None
    coverage: Coverage
    criticisms: CriticismSums | None
    scores: Scores
    #: The rows that a greedy step may not take.
    barred: Ints

    def winner(self) -> int | None:
        return best(self.scores.values, self.barred, self.coverage.gram.tolerance)

    def rivals(self, row: int, count: int) -> list[int]:
        """The best candidates other than ``row``, best first."""
        rows, tolerance = [row], self.coverage.gram.tolerance
        for _ in range(count):
            if (rival := best(self.scores.values, np.append(self.barred, rows), tolerance)) is None:
                break
            rows.append(rival)
        return rows[1:]

    def is_candidate(self, row: int) -> bool:
        return row not in self.barred and bool(self.scores.values[row] > -np.inf)

    def rank(self, row: int) -> tuple[int, int]:
        """The row's place among the candidates, and their number."""
        scores, tolerance = self.scores.values.copy(), self.coverage.gram.tolerance
        own, scores[self.barred[self.barred != row]] = scores[row], -np.inf
        ahead = (scores[:row] >= own - tolerance).sum() + (scores[row:] > own + tolerance).sum()
        return int(ahead) + 1, int((scores > -np.inf).sum())

    def means(self) -> Floats:
        """The kernel means behind the scores: exact for the contenders."""
        means, checked = self.coverage.gram.means.values.copy(), self.scores.checked
        means[list(checked)] = list(checked.values())
        return means

    def witness(self) -> Floats:
        """The witness that is scored."""
        if self.criticisms and self.rule:
            return self.means() - self.criticisms.density(self.coverage, self.rule)
        return self.means() - self.coverage.density

    def terms(self, row: int) -> tuple[float, ...]:
        """The parts of a row's gain. For a criticism they are the witness, and diversity."""
        if self.rule is None:
            mean = self.scores.checked.get(row, self.coverage.gram.means.values[row])
            return self.coverage.terms(row, float(mean))
        reward = float(self.rule.reward(self.witness()[row]))
        return reward, float(self.scores.values[row] - reward)

    def gain(self, row: int) -> float:
        return float(self._gains(self.scores.values[row : row + 1])[0])

    def gains(self) -> Floats:
        """NaN where a row is not eligible."""
        gains = self._gains(self.scores.values)
        gains[self.barred] = np.nan
        return gains

    def _gains(self, scores: Floats) -> Floats:
        if self.rule:
            return np.where(scores > -np.inf, scores, np.nan)
        return self.coverage.gain(scores)
