"""``FeatureSelection``, its results as xarray objects, and the calls that reproduce it."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, Never

import numpy as np
import xarray as xr

from critickit.arguments import counted, known_options, literal, whole_number
from critickit.core.arrays import Ints
from critickit.core.progress import track
from critickit.data.index import plain_values
from critickit.features.candidates import read_candidates
from critickit.features.gains import Gains
from critickit.features.snapshot import History, Pick, Snapshot, State, Step, leaks
from critickit.information.inputs import EstimateOptions
from critickit.report import Report, warn
from critickit.steps import Stepper, along, changes, script, snapshot

OPTION_NAMES = ("target", "features", "groups", "time", "k", "rows", "seed")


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
    groups, time
        As for `critickit.mutual_information`: by default they are found, and copies count once.
    k
        Neighbours for each row: more lowers the noise and raises the bias.
    rows
        How many rows to use. A larger table is sampled, keeping the target's rare classes, and
        ``positions`` says which rows those are. More rows find weaker columns, and take longer.
    seed
        For the jitter, the chance levels, and the sample.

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
        groups: Any = None,
        time: Any = None,
        k: int = 5,
        rows: int = 2000,
        seed: int = 0,
        **unknown: Never,
    ) -> None:
        known_options(unknown, OPTION_NAMES)
        options, report = EstimateOptions(k=whole_number("k", k, 1), seed=seed), Report()
        rows = whole_number("rows", rows, options.k + 1)
        roles = {"target": target, "groups": groups, "time": time}
        candidates = read_candidates(data, roles, features, rows, options, report)
        self._gains = Gains(candidates, options)
        for doubt in leaks(self._gains, State()):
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
            now = snapshot(self)
            self._add(now.winner, manual=False, passed_over=now.passed_over)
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
    def positions(self) -> Ints:
        """The rows that every estimate uses, in ascending order, as for ``data.iloc``."""
        return snapshot(self).candidates.index.positions.copy()

    @property
    def chosen(self) -> xr.Dataset:
        """In pick order: ``step``, ``gain``, ``total``, what it tells ``alone``, and ``manual``."""
        return _chosen(snapshot(self))

    @property
    def history(self) -> xr.Dataset:
        """Every step, undone ones included."""
        return _steps(snapshot(self))

    def peek(self) -> xr.Dataset:
        """Each column's ``gain`` if it came next, what it tells ``alone``, and ``chance``.

        ``chance``, given for the leaders, is the gain that the best of so many useless
        columns beats only one time in twenty.
        """
        return _next_step(snapshot(self))

    def inspect(self, step: int) -> xr.Dataset:
        """What ``peek`` gave just before ``step``."""
        after = snapshot(self).inspected(step)
        return _next_step(after.at(after.cursor - 1))

    def to_code(self) -> str:
        """The Python calls that reproduce the present state from a variable named ``data``."""
        return _script(snapshot(self))

    def _add(self, column: int, manual: bool, passed_over: tuple[int, ...] = ()) -> None:
        state = self._with_pick(snapshot(self).state, column, self.step + 1, manual)
        self._take(Step("feature", column, state.picks[-1].gain, manual, state, passed_over))

    def _with_pick(self, state: State, column: int, step: int, manual: bool) -> State:
        gain = self._gains.one(column, state.chosen)
        return State((*state.picks, Pick(column, step, gain, manual)), state.excluded)


# Each result is the caller's own copy.


def _chosen(now: Snapshot) -> xr.Dataset:
    picks, columns = now.state.picks, list(now.state.chosen)
    gains = np.array([pick.gain for pick in picks], float)
    return _along_features(
        now,
        columns,
        step=np.array([pick.step for pick in picks], np.intp),
        gain=gains,
        total=gains.cumsum(),
        alone=now.alone[columns],
        manual=np.array([pick.manual for pick in picks], bool),
    )


def _steps(now: Snapshot) -> xr.Dataset:
    taken = now.steps
    variables = {
        "action": np.array([step.action for step in taken], str),
        "feature": _names(now, [step.column for step in taken]),
        "gain": np.array([step.gain for step in taken], float),
        "total": np.array([step.state.total for step in taken], float),
        "manual": np.array([step.manual for step in taken], bool),
    }
    return now.history(variables, _attrs(now))


def _next_step(now: Snapshot) -> xr.Dataset:
    chance = np.full(len(now.gains), np.nan)
    chance[now.leaders] = [now.chance(column) for column in now.leaders]
    gain, alone = now.gains.copy(), now.alone.copy()
    return _along_features(now, range(len(gain)), gain=gain, alone=alone, chance=chance)


def _along_features(now: Snapshot, columns: Sequence[int], **variables: Any) -> xr.Dataset:
    return along("feature", _names(now, columns), variables, _attrs(now))


def _names(now: Snapshot, columns: Sequence[int]) -> Any:
    return plain_values(now.candidates.names)[np.array(columns, np.intp)]


def _attrs(now: Snapshot) -> dict[str, Any]:
    return {
        "target": str(now.candidates.target.name),
        "k": int(now.options.k),
        "rows": len(now.candidates.index),
        "units": "nats",
        **now.report.attrs(),
    }


def _script(now: Snapshot) -> str:
    """The calls that reproduce the state.

    An argument that has no literal goes by its own name, as in ``target=target``. Users'
    text appears only through ``repr``.
    """
    candidates = now.candidates
    options = {"target": literal(candidates.target.name) if candidates.target_is_column else None}
    if candidates.hand_picked:
        options["features"] = literal(candidates.names)
    options |= candidates.roles
    numbers = {"k": now.options.k, "rows": candidates.most_rows, "seed": now.options.seed}
    options |= {name: literal(value) for name, value in numbers.items()}
    arguments = ", ".join(f"{name}={code or name}" for name, code in options.items())
    lines = [f"fs = ck.FeatureSelection(data, {arguments})"]
    for manual, steps in groupby(now.steps[: now.cursor], lambda step: step.manual):
        if not manual:
            lines.append(f"fs.add_features({len(list(steps))})")
            continue
        for step in steps:
            call = "exclude" if step.action == "exclude" else "pick"
            name = candidates.names[step.column]
            lines.append(f"fs.{call}({literal(name) or repr(str(name))})")
    return script(["data", *(name for name, code in options.items() if code is None)], lines)
