"""The public face of MMD-critic."""

import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal, Self

import xarray as xr

from critickit.arguments import counted, flag, known_options, one_of, whole_number
from critickit.core.criticisms import Regularizer, Rule, Side
from critickit.core.kernels import Kernel
from critickit.core.progress import track
from critickit.report import warn
from critickit.selection import (
    balance,
    loading,
    moves,
    neighbours,
    profile,
    results,
    saving,
    summary,
)
from critickit.selection.doubts import (
    exhaustion_doubt,
    kernel_doubt,
    noise_doubt,
    share_doubts,
    target_doubt,
)
from critickit.selection.engine import Engine
from critickit.selection.history import ROLES, History, Role, State, Step
from critickit.selection.options import OPTION_NAMES, SelectionOptions
from critickit.selection.script import to_code
from critickit.selection.snapshot import Snapshot
from critickit.selection.target import converted
from critickit.steps import Stepper, changes, snapshot


class Selection(Stepper[Snapshot]):
    """Prototypes and criticisms of a data set, chosen one undoable step at a time.

    This is MMD-critic (Kim, Khanna and Koyejo, 2016). Prototypes are rows that sum the data up,
    and criticisms are rows that the prototypes explain badly. A call that fails or is interrupted
    leaves the selection at its last finished step.

    Parameters
    ----------
    data
        An array with one sample a row (images too), a table, a sparse matrix or a Dask array.
    target
        Other rows with the same columns. The picks still come from ``data``, the pool, but are to
        resemble these, and the witness, shares, profiles and MMD² are against them.
    features
        The columns to use. By default, all that are usable.
    labels
        Classes: an array, or a column's name. Never a feature.
    weights
        How many times each row counts: an array, or a column's name. Never a feature.
    ordinal
        Count an ordered category as its rank, and scale it like a number.
    kernel
        A plugin's name, a kernel from ``critickit.kernels``, any ``k(a, b)`` that returns a
        matrix, or "precomputed" if ``data`` is a Gram matrix.
    class_local
        Count rows of different classes as wholly unalike. Needs ``labels``.
    scale
        "robust" gives the columns one scale that outliers and long tails cannot spoil, and "std"
        divides by their standard deviations. "auto" is "robust" for a table, and leaves an array
        as it is unless a few of its columns would swamp the rest.
    missing
        "keep" incomplete rows, "drop" them with a warning, or "raise".
    text
        "keep" uses free text by its words, and the commonest of many classes. "drop" leaves both
        out. Dates and quantities in text are read either way.
    subsample
        None compares all pairs of rows, "landmarks" fits the kernel mean in linear time, and a
        number samples that many rows. "auto" uses landmarks above 100,000 rows.
    seed
        For the rows sampled by ``subsample`` and by the default bandwidth.

    Examples
    --------
    >>> sel = Selection([0.0, 0.1, 0.2, 5.0, 5.1, 5.2, 9.0])
    >>> sel.add_prototypes(2)
    >>> sel.add_criticisms(1, side="under")
    >>> sel.prototypes.position.values.tolist(), sel.criticisms.position.values.tolist()
    ([3, 0], [6])
    """

    def __init__(
        self,
        data: Any,
        *,
        target: Any = None,
        features: Any = None,
        labels: Any = None,
        weights: Any = None,
        ordinal: bool = True,
        kernel: str | Kernel = "rbf",
        class_local: bool = False,
        scale: Literal["auto", "robust", "std"] | None = "auto",
        missing: Literal["drop", "raise", "keep"] = "keep",
        text: Literal["drop", "keep"] = "keep",
        subsample: int | Literal["auto", "landmarks"] | None = "auto",
        seed: int = 0,
        **unknown: Any,
    ) -> None:
        known_options(unknown, OPTION_NAMES)
        options = SelectionOptions(
            features=features,
            labels=labels,
            weights=weights,
            ordinal=ordinal,
            class_local=class_local,
            scale=scale,
            missing=missing,
            subsample=subsample,
            seed=seed,
            text=text,
            target=converted(target),
        )
        engine = options.engine(options.prepare(data, kernel))
        choice = engine.choose(kernel)
        if doubt := kernel_doubt(engine, choice):
            warn(doubt)
        engine.gram(choice)
        if doubt := target_doubt(engine, choice):
            warn(doubt)
        self._begin(options, engine, History(State(choice)))

    def _begin(self, options: SelectionOptions, engine: Engine, history: History) -> None:
        super().__init__(Snapshot(history, engine))
        self._options, self._engine = options, engine

    @property
    def _history(self) -> History:
        return snapshot(self)._history

    def __repr__(self) -> str:
        history, state, target = self._history, self._history.state, snapshot(self).target
        aim = f", for a target of {len(target.index):,}" if target else ""
        return (
            f"<Selection of {counted(len(self._engine.features.index), 'sample')}{aim}: "
            f"{counted(len(state.prototypes), 'prototype')}, "
            f"{counted(len(state.criticisms), 'criticism')}, "
            f"step {history.cursor} of {len(history.steps)}>"
        )

    def add_prototypes(self, count: int = 1) -> None:
        """Take ``count`` steps, each adding the row that lowers the MMD most."""
        self._add(count, None)

    def add_criticisms(
        self,
        count: int = 1,
        *,
        side: Side = "both",
        regularizer: Regularizer = "logdet",
        diversity: float = 1.0,
        **unknown: Any,
    ) -> None:
        """Take ``count`` steps, each adding a row that the prototypes explain badly.

        ``side`` seeks rows that are "under"- or "over"-represented, or "both" as in the paper.
        ``regularizer`` keeps criticisms apart: by "logdet", weighted by ``diversity``; by counting
        each as a prototype for the next ("iterative"); or not at all (None).

        ``side="far"`` seeks rare kinds instead: small groups that lie far from every pick. Its
        gain is the fall in their squared distances, and the other two options play no part.
        """
        known_options(unknown, asdict(Rule()))
        self._add(count, Rule(side, regularizer, diversity))

    @changes
    def pick(
        self,
        sample: Any = None,
        *,
        position: int | None = None,
        role: Role | None = None,
        instead: bool = False,
        **options: Any,
    ) -> None:
        """Add a row of your own choice, by index value or by ``position``.

        ``role`` is "prototype" by default, which promotes a row that is a criticism. With
        ``instead=True`` the row takes the place and the role of the latest step's pick.
        ``options`` are those of ``add_criticisms``, and set how a criticism's gain is scored.
        """
        row, latest = self._engine.features.index.locate(sample, position), self._history.latest
        if not flag("instead", instead):
            rule = _rule_for("prototype" if role is None else role, options)
        elif latest is None or latest.action not in ROLES:
            raise ValueError("instead=True needs the latest step to be a pick.")
        elif options or role not in (None, latest.action):
            raise ValueError("instead=True keeps the latest pick's role and options.")
        else:
            rule = latest.rule
        self._move(moves.manual(self._engine, self._history, row, rule, bool(instead)))

    @changes
    def exclude(self, sample: Any = None, *, position: Any = None) -> None:
        """In one step, take a row or several out of either set, and never pick them.

        They stay part of the data.

        >>> sel = Selection([0.0, 0.1, 0.2, 5.0, 5.1, 5.2, 9.0])
        >>> sel.exclude([3, 4, 5])
        >>> sel.add_prototypes(2)
        >>> sel.prototypes.position.values.tolist()
        [2, 6]
        """
        if (rows := self._engine.features.index.locate_all(sample, position)).size:
            self._move(moves.exclusion(self._engine, self._history, rows))

    @changes
    def set_kernel(self, kernel: str | Kernel) -> None:
        """Change the kernel in one step. Greedy picks are made anew, and manual ones stay."""
        self._move(moves.new_kernel(self._engine, self._history, kernel))

    @changes
    def tune(self) -> xr.Dataset:
        """In one step, change to the bandwidth whose prototypes lie nearest to the rows.

        If that is the bandwidth in use, the picks stay. Returns the bandwidths tried, along
        ``gamma``: the ``factor`` over the default, the ``score`` (the mean squared distance to
        the nearest prototype), and which was ``chosen``.

        >>> sel = Selection([0.0, 0.1, 0.2, 5.0, 5.1, 5.2, 9.0])
        >>> sel.add_prototypes(3)
        >>> sel.tune().factor.values.tolist()
        [1, 2, 4, 8, 16, 32]
        """
        self._tune()
        return results.trials(snapshot(self))

    @changes
    def refine(self) -> None:
        """In one step, swap greedy prototypes for other rows until no swap lowers the MMD."""
        self._move(moves.refinement(self._engine, self._history))

    @property
    def prototypes(self) -> xr.Dataset:
        """In pick order: ``step``, ``gain``, ``share`` of the data, ``manual`` and ``label``.

        With a target, ``share`` is of the target.
        """
        return results.prototypes(snapshot(self))

    @property
    def criticisms(self) -> xr.Dataset:
        """In pick order: ``step``, ``gain``, ``witness``, ``stale``, ``manual`` and ``label``.

        Once any has ``side="far"``, ``rows`` holds how many rows each stands for.
        """
        return results.criticisms(snapshot(self))

    @property
    def witness(self) -> xr.DataArray:
        """Positive where the prototypes under-represent the data, and negative where they over-."""
        return results.witness(snapshot(self))

    @property
    def history(self) -> xr.Dataset:
        """Every step, undone ones included."""
        return results.steps(snapshot(self))

    def inspect(self, step: int) -> xr.Dataset:
        """Every row's ``gain`` and its ingredients, as they stood just before ``step``."""
        return results.latest_candidates(snapshot(self).inspected(step))

    def peek(self, role: Role = "prototype", **options: Any) -> xr.Dataset:
        """``inspect`` for the next step, without taking it. Options as for ``add_criticisms``."""
        rule, now = _rule_for(role, options), snapshot(self)
        moves.check_room(self._engine, now.state, 0, rule)
        return results.candidates(now, rule)

    def assign(self, new: Any = None) -> xr.Dataset:
        """Each row's nearest ``prototype``, the ``distance`` to it, its ``label``, the ``witness``.

        ``new`` rows are prepared as the data was, with columns matched by name.
        """
        return neighbours.assign(snapshot(self), new, self._options.missing)

    def neighbours(self, new: Any, count: int = 5) -> xr.Dataset:
        """The data's ``nearest`` rows to each new one, with their ``distance`` and ``label``.

        ``coverage`` is the share of the data's own rows that lie at least as far from their
        neighbours. It is uniform for rows like the data, and near 0 where a model would guess.

        >>> near = Selection(list(range(99))).neighbours([3.2, 500.0], count=2)
        >>> near.nearest.values.tolist(), near.coverage.values.tolist()
        ([[3, 4], [98, 97]], [1.0, 0.01])
        """
        return neighbours.neighbours(snapshot(self), new, count, self._options.missing)

    def explain(self, sample: Any = None, *, position: int | None = None) -> xr.Dataset:
        """How a row differs from its nearest prototype, largest ``difference`` first."""
        row = self._engine.features.index.locate(sample, position)
        return results.explain(snapshot(self), row)

    def profile(self, sample: Any = None, *, position: int | None = None) -> xr.Dataset:
        """The rows nearest to a prototype against all rows, most distinctive feature first.

        It holds the group's median (``typical``) and quartiles (``low``, ``high``), the data's
        median (``overall``), the ``difference`` in standard deviations, and ``text``.
        """
        row = self._engine.features.index.locate(sample, position)
        return profile.profile(snapshot(self), row)

    def balance(self) -> xr.Dataset:
        """The prototypes against the target, or else the data, with the worst feature first.

        ``difference`` is in standard deviations: of the mean or, for classes, of the share that
        is farthest off. ``chance`` is its mean size for as many random rows, and ``text`` gives
        both figures in your units.

        >>> sel = Selection([0.0, 0.1, 0.2, 5.0, 5.1, 5.2, 9.0])
        >>> sel.add_prototypes(2)
        >>> sel.balance().text.item()
        'mean 2.5, against 3.51'
        """
        return balance.balance(snapshot(self))

    def summary(self) -> str:
        """The present state in plain words, as Markdown."""
        return summary.summary(snapshot(self))

    def to_code(self) -> str:
        """The Python calls that reproduce the present state from a variable named ``data``."""
        return to_code(self._options, self._engine, self._history)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the options and the whole history, but not the data, as JSON."""
        saving.save(Path(path).expanduser(), self._options, self._engine, self._history)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        data: Any,
        *,
        target: Any = None,
        labels: Any = None,
        weights: Any = None,
        kernel: Any = None,
    ) -> Self:
        """Restore a saved selection on the same data.

        Pass the ``target`` again if there was one, ``labels`` and ``weights`` if they were arrays,
        and ``kernel`` if it was an unregistered function (a list of them, in order of first use,
        if there were several).
        """
        file, roles = Path(path).expanduser(), {"labels": labels, "weights": weights}
        selection = cls.__new__(cls)
        selection._begin(*loading.load(file, data, converted(target), roles, kernel))
        return selection

    @changes
    def _add(self, count: int, rule: Rule | None) -> None:
        count, before = whole_number("count", count), self._history.state
        moves.check_room(self._engine, before, count, rule)
        by_witness = rule and not rule.far
        if count and by_witness and (doubt := noise_doubt(self._engine, before)):
            warn(doubt)
        for done in track(range(count), "Criticisms" if rule else "Prototypes", count):
            if (step := moves.greedy(self._engine, self._history, rule)) is None:
                warn(exhaustion_doubt(self._engine, self._history.state, rule, done, count))
                return
            self._take(step)
        self._warn_of_shares(before)

    @changes
    def _tune(self) -> None:
        """Tune but build no result, since xarray's first Dataset takes a second of imports."""
        self._move(moves.tuned_kernel(self._engine, self._history))

    @changes
    def _note(self, text: str) -> None:
        history = replace(self._history, notes=(*self._history.notes, text))
        self._now = replace(self._now, _history=history)

    def _move(self, step: Step) -> None:
        before = self._history.state
        self._take(step)
        self._warn_of_shares(before)

    def _warn_of_shares(self, before: State) -> None:
        """Warn of the doubts about the shares that did not hold ``before``."""
        if found := share_doubts(self._engine, self._history.state):
            known = {doubt.kind for doubt in share_doubts(self._engine, before)}
            for doubt in found:
                if doubt.kind not in known:
                    warn(doubt)


def _rule_for(role: object, options: dict[str, Any]) -> Rule | None:
    known_options(options, asdict(Rule()))
    if one_of("role", role, ROLES) == "criticism":
        return Rule(**options)
    if options:
        raise TypeError(f"{next(iter(options))}= applies only to role='criticism'.")
    return None
