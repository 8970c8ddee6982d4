"""``Cleaning``: from an audit's findings to a corrected table, one undoable step at a time."""

from collections.abc import Hashable, Sequence
from typing import Any, Never

import numpy as np
import xarray as xr

from critickit.arguments import counted, known_options, one_of, whole_number
from critickit.auditing.repairs import STATES, Snapshot
from critickit.auditing.worklist import Worklist
from critickit.core.arrays import Ints
from critickit.core.progress import job
from critickit.data.cells import cell_text
from critickit.steps import Line, Stepper, along, changes, snapshot


class Cleaning(Stepper[Snapshot]):
    """Audit a table, and then accept, reject or edit what was found, on a copy.

    Each call is one step, which can be undone. Positions count the rows as they were given,
    whatever has been dropped since.

    Parameters
    ----------
    data
        Whatever ``audit`` takes. It is never changed.
    labels
        The class of each row, or the name of the column that holds it.
    features
        The columns to check. The others stay in ``table``, and are shown nowhere.
    seed
        Draws the samples that large data needs.

    Examples
    --------
    >>> import pandas as pd
    >>> towns = pd.DataFrame({"town": ["Leeds", "Bristol"] * 150})
    >>> towns.loc[4, "town"] = "Leedss"
    >>> work = Cleaning(towns)
    >>> work.accept()
    >>> work.changes.to_dataframe()
            step  position feature     old    new     cause
    change...
    0          1         4    town  Leedss  Leeds  spelling
    >>> work.table.town[4], towns.town[4]
    ('Leeds', 'Leedss')
    """

    def __init__(
        self,
        data: Any,
        *,
        labels: Any = None,
        features: Any = None,
        seed: int = 0,
        **unknown: Never,
    ) -> None:
        known_options(unknown, ("labels", "features", "seed"))
        with job():
            worklist = Worklist.of(data, labels, features, whole_number("seed", seed))
        super().__init__(Snapshot(Line(), worklist))

    def __repr__(self) -> str:
        now = snapshot(self)
        states = ", ".join(f"{count:,} {state}" for state, count in now.counts().items())
        rows = counted(len(now.worklist.index), "row")
        return f"<Cleaning of {rows} at step {now.cursor}: findings {states}>"

    @changes
    def accept(self, findings: Any = None) -> None:
        """Accept findings by their numbers or, by default, every open one that is sure.

        A cell gets its suggestion, or a gap if there is none. A finding on a whole row, such as a
        twin, drops the row.
        """
        now = snapshot(self)
        self._take(now.accepting(now.sure if findings is None else _numbers(findings, now)))

    @changes
    def reject(self, findings: Any) -> None:
        """Reject findings by their numbers. One that was accepted gets its cell or row back."""
        now = snapshot(self)
        self._take(now.rejecting(_numbers(findings, now)))

    @changes
    def edit(
        self, sample: Any = None, *, position: Any = None, feature: Hashable, value: Any
    ) -> None:
        """Write a value in one row or several, given by index value or by ``position``.

        None leaves a gap, and text is parsed for a column of numbers or dates. A value that does
        not fit the column is an error, and takes no step.
        """
        now = snapshot(self)
        name = one_of("feature", feature, now.worklist.names)
        self._take(now.editing(_positions(sample, position, now), name, value))

    @changes
    def drop(self, sample: Any = None, *, position: Any = None) -> None:
        """Drop one row or several, given by index value or by ``position``."""
        now = snapshot(self)
        self._take(now.dropping(_positions(sample, position, now)))

    @property
    def table(self) -> Any:
        """A corrected copy, in the library of the data. Each call makes a new one."""
        now = snapshot(self)
        return now.mended(now.worklist.table)

    @property
    def labels(self) -> Any:
        """Labels that were given beside the table, corrected and in step with it, or None."""
        now = snapshot(self)
        return now.worklist.labels and now.mended(now.worklist.labels)

    @property
    def findings(self) -> xr.Dataset:
        """Each bad cell or repeated row, along ``finding``, the most serious story first.

        - ``position``, ``feature``: the cell. ``feature`` is "" for a whole row.
        - ``value``, ``suggestion``: as text, with "" for a gap.
        - ``sure``: whether it can be accepted unseen.
        - ``cause``, ``story``: a short fixed word, and a number for each cause in each column.
        - ``text``, ``state``: the sentence, and "open", "accepted" or "rejected".
        """
        now = snapshot(self)
        work = now.worklist
        variables = {
            "position": work.positions.copy(),
            "feature": _features(work.features),
            "value": _texts(work.values),
            "suggestion": _texts(work.suggestions),
            "sure": work.sure.copy(),
            "cause": _texts([each.cause for each in work.findings]),
            "story": work.story_numbers.copy(),
            "text": _texts([each.text for each in work.findings]),
            "state": _texts(STATES)[now.states],
        }
        return along("finding", np.arange(len(work)), variables, work.audit.report.attrs())

    @property
    def changes(self) -> xr.Dataset:
        """The log of the steps in effect, along ``change``.

        It holds ``step``, ``position``, ``feature``, ``old`` and ``new`` as text, and ``cause``:
        that of the accepted finding, or "edit", "drop" or "reject". ``feature`` is "" for a row.
        """
        log = list(snapshot(self).log)
        variables = {
            "step": np.array([step for step, _ in log], np.intp),
            "position": np.array([each.position for _, each in log], np.intp),
            "feature": _features([each.feature for _, each in log]),
            "old": _texts([each.old for _, each in log]),
            "new": _texts([each.new for _, each in log]),
            "cause": _texts([each.cause for _, each in log]),
        }
        return along("change", np.arange(len(log)), variables)

    @property
    def history(self) -> xr.Dataset:
        """Every step, undone ones included: its ``action``, ``text``, and count of ``changes``."""
        steps = (now := snapshot(self)).steps
        variables = {
            "action": _texts([step.action for step in steps]),
            "text": _texts([step.text for step in steps]),
            "changes": np.array([len(step.changes) for step in steps], np.intp),
        }
        return now.history(variables)

    def to_code(self) -> str:
        """Code that makes ``cleaned`` from ``data``, and needs only the data's own library."""
        return snapshot(self).script()


def _numbers(given: Any, now: Snapshot) -> Ints:
    """Validate finding numbers: one, several, or a mask such as ``findings.story == 0``."""
    count = len(now.worklist)
    numbers = np.asarray(sorted(given) if isinstance(given, set) else given)
    if numbers.dtype == bool and numbers.shape == (count,):
        return np.flatnonzero(numbers)
    if numbers.ndim > 1 or (numbers.size and numbers.dtype.kind not in "iu"):
        raise TypeError(f"Give findings by their numbers, such as [3, 4], and not as {given!r}.")
    if (unknown := numbers[(numbers < 0) | (numbers >= count)]).size:
        known = f"They are numbered from 0 to {count - 1:,}." if count else "Nothing was found."
        raise ValueError(f"There is no finding {unknown[0]}. {known}")
    return np.unique(numbers).astype(np.intp)


def _positions(sample: Any, position: Any, now: Snapshot) -> list[int]:
    return list(dict.fromkeys(now.worklist.index.locate_all(sample, position).tolist()))


def _texts(values: Sequence[Any]) -> Any:
    return np.array(list(map(cell_text, values)), object)


def _features(names: Sequence[Hashable]) -> Any:
    return np.fromiter(("" if name is None else name for name in names), object, len(names))
