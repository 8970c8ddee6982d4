"""``KSGPanel``: the view of an estimate, with the controls that change the estimate."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import altair as alt
import numpy as np
import xarray as xr

from critickit.arguments import counted, known_options, whole_number
from critickit.charts.ksg.scene import curve_content, typical_position
from critickit.charts.ksg.specs import standalone
from critickit.data.tables import Table
from critickit.data.usable import COUNTABLE
from critickit.information.estimate import Estimate
from critickit.information.explanation.curve import Curve
from critickit.information.explanation.words import findings, glossary, headline
from critickit.information.inputs import (
    ARGUMENTS,
    ESTIMATORS,
    OPTION_NAMES,
    EstimateOptions,
    Estimator,
    Steps,
)
from critickit.information.sample import Sample
from critickit.widgets.base import Widget
from critickit.widgets.ksg.protocol import Effect, Packets, Settings, VariableMenu
from critickit.widgets.ksg.view import EstimateView
from critickit.widgets.packets import Screen
from critickit.widgets.page import Page
from critickit.widgets.parts.row_list import RowList
from critickit.widgets.traits import Marks, mirror

PERMUTATIONS = 199


@dataclass(frozen=True, eq=False)
class Question:
    """An estimate with its arguments. A change makes a new one, so a refusal loses nothing."""

    arguments: dict[str, object]  # x, y, given, groups and time
    data: object
    past: Steps
    estimate: Estimate

    @classmethod
    def of(
        cls,
        arguments: dict[str, object],
        data: object,
        options: EstimateOptions,
        lag: int,
        past: Steps,
    ) -> "Question":
        if np.ndim(lag):
            raise TypeError(f"lag must be a whole number, since a panel shows one, not {lag!r}.")
        estimate = Estimate.read(arguments, data, options, lag, past)
        # Keep the table as it was read, so that later questions need not convert it again.
        return cls(
            arguments, None if data is None else estimate.sample.inputs.table, past, estimate
        )

    def with_options(self, **changes: Any) -> "Question":
        options = replace(self.estimate.options, **changes)
        if options == self.estimate.options:
            return self
        return replace(self, estimate=Estimate.of(self.estimate.sample, options))

    def with_arguments(self, lag: int, past: Steps, **changes: object) -> "Question":
        arguments, options = self.arguments | changes, self.estimate.options
        if past or arguments["given"] is not None:  # KSG2 has no conditional form, so it gives way
            options = replace(options, estimator="ksg1")
        return self.of(arguments, self.data, options, lag, past)


class KSGPanel(Widget):
    """An estimate of mutual information, point by point.

    Parameters
    ----------
    x, y, data, given, groups, time, **options
        As for `critickit.mutual_information`, with a single k. With ``data``, menus change x, y
        and ``given``.
    lag
        Take x this many steps earlier than y.
    past
        Condition on this many earlier values of y or, with "auto", on those that forecast it,
        as `critickit.transfer_entropy` does.

    Attributes
    ----------
    focused : int or None
        The position of the chosen row. The panel opens on a typical one.
    brushed : list of int
        The positions of the marked rows.
    k : int
    estimator : str
        Setting either estimates anew.
    mi : float
        The estimate. Read-only.

    Examples
    --------
    >>> import numpy as np, critickit as ck
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 500))
    >>> panel = ck.KSGPanel(x, x + noise)
    >>> panel.k, panel.focused = 10, 17
    >>> panel.result["neighbours"].sel(sample=17).size
    10
    """

    k = mirror(
        lambda self: self._estimate.options.k,
        lambda self, k: self._on_set_k(k),
        help="Neighbours for each row.",
    )
    estimator = mirror(
        lambda self: self._estimate.options.estimator,
        lambda self, estimator: self._on_set_estimator(estimator),
        help="'ksg1' or 'ksg2'.",
    )
    mi = mirror(lambda self: float(self._estimate.in_units()["mi"][0]), help="The estimate.")

    _stopped = "Stopped. The panel shows the last estimate that was finished."

    def __init__(
        self,
        x: object,
        y: object,
        *,
        data: object = None,
        given: object = None,
        groups: object = None,
        time: object = None,
        lag: int = 0,
        past: Steps = 0,
        **options: Any,
    ) -> None:
        known_options(options, ["data", "given", "groups", "time", "lag", "past", *OPTION_NAMES])
        options["k"] = whole_number("k", options.get("k", EstimateOptions.k), 1)
        arguments = {"x": x, "y": y, "given": given, "groups": groups, "time": time}
        self._question = Question.of(arguments, data, EstimateOptions(**options), lag, past)
        estimate = self._question.estimate
        self._columns = _offered(estimate.sample.inputs.table)
        self._curve = Curve(estimate.sample)
        self._in_time = bool(lag or past)
        self._permutations = estimate.options.permutations or PERMUTATIONS
        marks = Marks(len(estimate.sample.index.given), typical_position(estimate))
        self._view = EstimateView(marks, lambda: self._estimate)
        super().__init__("ksg", marks, [self._view])

    @property
    def result(self) -> xr.Dataset:
        """What `critickit.mutual_information` gives for the variables and options on screen."""
        return self._estimate.dataset()

    @property
    def chart(self) -> alt.HConcatChart:
        """What is on screen, as an Altair chart that stands alone."""
        scene = self._view.scene()
        marked = self._view.points(scene.estimate)
        marking = scene.marking(marked, self._view.span(scene.estimate), self._view.coloured)
        curve = self._shown_curve(scene.estimate)
        return standalone(scene, self.focused, marked, marking, curve)

    def __repr__(self) -> str:
        estimate = self._estimate
        how = f"{estimate.method}, k = {self.k}, {len(estimate.sample.index):,} rows"
        return f"<KSGPanel: {estimate.sample.title} = {headline(estimate)} ({how})>"

    @property
    def _estimate(self) -> Estimate:
        return self._question.estimate

    def _shown_curve(self, estimate: Estimate) -> Curve:
        return self._reuse(Curve.through, self._curve, estimate)

    def _draw(self) -> Screen:
        question, growing = self._question, self._background.running
        estimate, report = question.estimate, question.estimate.report
        undrawn = self._view.undrawn(estimate)
        title = "Marked rows that were dropped" + ", or that later points use" * self._in_time
        shown: Packets = {
            **self._view.packets(estimate),
            "_row_list": self._reuse(_row_list, estimate.sample).packet(undrawn, title),
            "_settings": self._reuse(_settings, question, self._columns, self._in_time),
            "_effect": self._reuse(_effect, self._shown_curve(estimate), estimate, growing),
        }
        return Screen(shown, report.doubts, report.notes)

    def _page(self) -> Page:
        estimate, contents = self._estimate, self._view.contents()
        opening = findings(estimate)
        if self._view.scene().row_at(self.focused) is not None:
            opening.append(f"The charts show what one row, point {self.focused}, adds to it.")
        if doubts := estimate.report.doubts:
            opening.append(
                f"Before relying on it, read the {counted(len(doubts), 'warning')} below."
            )
        if self._view.undrawn(estimate).size:
            contents.append("the index and the values of the marked rows that are listed")
        if self._columns:
            contents.append(f"the names of {counted(len(self._columns), 'column')} of the table")
        title = "Mutual information, point by point"
        return Page(title, opening, terms=glossary(estimate), contains=contents)

    def _ask(self, question: Question) -> None:
        """Show this question. New variables stop the work on the curve, and a new k does not."""
        if question.estimate.sample is not self._estimate.sample:
            self._background.cancel()
        self._question = question

    def _on_set_k(self, k: int) -> None:
        self._ask(self._question.with_options(k=whole_number("k", k, 1)))

    def _on_set_estimator(self, estimator: Estimator) -> None:
        self._ask(self._question.with_options(estimator=estimator))

    def _on_set_test(self, tested: bool) -> None:
        self._ask(self._question.with_options(permutations=self._permutations if tested else 0))

    def _on_set_variable(self, argument: Literal["x", "y", "given"], column: int | None) -> None:
        question, sample = self._question, self._estimate.sample
        names = None if column is None else [self._columns[column]]
        self._ask(question.with_arguments(sample.lag, question.past, **{argument: names}))

    def _on_set_lag(self, rows: int) -> None:
        self._ask(self._question.with_arguments(rows, self._question.past))

    def _on_set_past(self, rows: int) -> None:
        self._ask(self._question.with_arguments(self._estimate.sample.lag, rows))

    def _on_list_page(self, page: int) -> None:
        self._reuse(_row_list, self._estimate.sample).on_list_page(page)

    def _on_complete_curve(self) -> None:
        estimate = self._estimate
        curves = self._shown_curve(estimate).growing(estimate)
        self._background.start(curves, partial(setattr, self, "_curve"), label="Effect of k")


def _offered(table: Table) -> list[Hashable]:
    """The menus' columns. An ID, a contact or free text is one only if the user has named it."""
    if not table.has_records:
        return list(table.all_names)
    named = {name for argument in ARGUMENTS for name in table.role_names.get(argument, [])}
    columns = table.read(table.all_names)
    return [each.name for each in columns if each.content in COUNTABLE or each.name in named]


def _row_list(sample: Sample) -> RowList:
    columns = {column.name: column for column in sample.inputs.every_column}
    return RowList(sample.index.given, lambda: list(columns.values()))


def _effect(curve: Curve, estimate: Estimate, growing: bool) -> Effect | None:
    if estimate.method == "counts":
        return None
    content = curve_content(curve, estimate)
    if not curve.lacking(estimate):
        return {"state": "complete", "content": content}
    if growing:
        return {"state": "growing", "content": content}
    return {"state": "bare" if curve.has_line else "absent", "content": content}


def _settings(question: Question, columns: list[Hashable], in_time: bool) -> Settings:
    estimate = question.estimate
    sample, options = estimate.sample, estimate.options

    def menu(argument: str) -> VariableMenu:
        names = sample.inputs.table.role_names.get(argument, [])
        unnamed = "" if question.arguments[argument] is None else "the values passed"
        column = columns.index(names[0]) if len(names) == 1 and names[0] in columns else None
        return {"column": column, "name": ", ".join(map(str, names)) or unnamed}

    return {
        "columns": [str(name) for name in columns],
        "x": menu("x"),
        "y": menu("y"),
        "given": menu("given"),
        "k": None if estimate.method == "counts" else options.k,
        "estimator": options.estimator if estimate.method in ESTIMATORS else None,
        "lag": sample.lag if in_time else None,
        "past": sample.past if in_time else None,
        "tested": bool(options.permutations),
    }
