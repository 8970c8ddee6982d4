"""The public face of feature selection."""

from typing import Any, Never

import xarray as xr

from critickit.arguments import counted, known_options, whole_number
from critickit.core.progress import track
from critickit.features import doubts, results
from critickit.features.candidates import read_candidates
from critickit.features.gains import Gains
from critickit.features.history import History, Pick, State, Step
from critickit.features.script import script
from critickit.features.snapshot import Snapshot
from critickit.information.options import EstimateOptions
from critickit.report import Report, warn
from critickit.steps import Stepper, changes, snapshot

OPTION_NAMES = ("target", "features", "k", "seed")


class FeatureSelection(Stepper[Snapshot]):
    """The columns that tell most about a target, chosen one undoable step at a time.

    Each step adds the column with the highest conditional mutual information, I(column; target |
    the columns chosen so far), so a near copy of a chosen column is passed over. A call that fails
    or is interrupted leaves the selection at its last finished step.

    Parameters
    ----------
    data
        A table, or an (n, d) array. Gaps in a column cost no rows.
    target
        A column's name, or one value for each row: numbers or classes.
    features
        The columns to choose from. By default, all but the target and IDs.
    k
        Neighbours for each row: more lowers the noise and raises the bias.
    seed
        For the jitter, the chance levels, and the sample of 2,000 rows from a larger table.

    Examples
    --------
    >>> import numpy as np
    >>> a, b, c, noise = np.random.default_rng(0).normal(size=(4, 500))
    >>> table = {"a": a, "a again": a + noise / 3, "b": b, "y": 2 * a + b + c / 2}
    >>> fs = FeatureSelection(table, target="y")
    >>> fs.add_features(2)
    >>> fs.chosen.feature.values.tolist()
    ['a', 'b']
    """

    def __init__(
        self,
        data: Any,
        target: Any,
        *,
        features: Any = None,
        k: int = 5,
        seed: int = 0,
        **unknown: Never,
    ) -> None:
        known_options(unknown, OPTION_NAMES)
        options, report = EstimateOptions(k=whole_number("k", k, 1), seed=seed), Report()
        candidates = read_candidates(data, target, features, options.seed, report)
        self._gains = Gains(candidates, options)
        for doubt in doubts.leaks(self._gains, State()):
            warn(doubt)
        super().__init__(Snapshot(History(), self._gains, report))

    def __repr__(self) -> str:
        now = snapshot(self)
        return (
            f"<FeatureSelection for {now.candidates.target.name!r}: {len(now.state.picks)} of "
            f"{counted(len(now.candidates.columns), 'column')}, "
            f"step {now.cursor} of {len(now.steps)}>"
        )

    @changes
    def add_features(self, count: int = 1) -> None:
        """Take ``count`` steps, each adding the column that tells most beyond those chosen.

        It warns if a column added no more than chance, or the rows were too few to judge it.
        """
        count, before = whole_number("count", count), snapshot(self)
        if count > len(before.eligible):
            raise ValueError(
                f"count={count:,} is more than the {counted(len(before.eligible), 'column')} "
                "not yet chosen or excluded."
            )
        for _ in track(range(count), "Features", count):
            self._add(snapshot(self).winner, manual=False)
        known = {doubt.text for doubt in before.doubts_about_picks}
        for doubt in snapshot(self).doubts_about_picks:
            if doubt.text not in known:
                warn(doubt)

    @changes
    def pick(self, feature: Any) -> None:
        """Add a column of your own choice, by name."""
        column, state = self._gains.candidates.locate(feature), snapshot(self).state
        name = self._gains.candidates.names[column]
        if column in state.excluded:
            raise ValueError(f"{name!r} is excluded. Go back to before that step to pick it.")
        if column in state.chosen:
            raise ValueError(f"{name!r} is chosen already.")
        self._add(column, manual=True)

    @changes
    def exclude(self, feature: Any) -> None:
        """Never pick this column. If it was chosen, the later picks' gains are estimated anew."""
        column, old = self._gains.candidates.locate(feature), snapshot(self).state
        if column in old.excluded:
            raise ValueError(f"{self._gains.candidates.names[column]!r} is excluded already.")
        state = State(excluded=(*old.excluded, column))
        for pick in old.picks:
            if pick.column != column:
                state = self._with_pick(state, pick.column, pick.step, pick.manual)
        self._take(Step("exclude", column, state.total - old.total, True, state))

    @property
    def chosen(self) -> xr.Dataset:
        """In pick order: ``step``, ``gain``, ``total``, what it tells ``alone``, and ``manual``."""
        return results.chosen(snapshot(self))

    @property
    def history(self) -> xr.Dataset:
        """Every step, undone ones included."""
        return results.steps(snapshot(self))

    def peek(self) -> xr.Dataset:
        """Each column's ``gain`` if it came next, what it tells ``alone``, and ``chance``.

        ``chance``, given for the leaders, is the gain that the best of so many useless
        columns beats only one time in twenty.
        """
        return results.next_step(snapshot(self))

    def inspect(self, step: int) -> xr.Dataset:
        """What ``peek`` gave just before ``step``."""
        after = snapshot(self).inspected(step)
        return results.next_step(after.at(after.cursor - 1))

    def to_code(self) -> str:
        """The Python calls that reproduce the present state from a variable named ``data``."""
        return script(snapshot(self))

    def _add(self, column: int, manual: bool) -> None:
        state = self._with_pick(snapshot(self).state, column, self.step + 1, manual)
        self._take(Step("feature", column, state.picks[-1].gain, manual, state))

    def _with_pick(self, state: State, column: int, step: int, manual: bool) -> State:
        (gain,) = self._gains.of([column], state.chosen).tolist()
        return State((*state.picks, Pick(column, step, gain, manual)), state.excluded)
