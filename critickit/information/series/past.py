"""Non-uniform embedding: a greedy choice of the earlier values that forecast a target."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtri, ndtri

from critickit.arguments import listed
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.blocks import seeded_rows
from critickit.data.columns import Column
from critickit.information.series.components import residuals
from critickit.information.series.timeline import Timeline
from critickit.information.variables import is_quantity
from critickit.report import Report

#: The deepest lag searched, the most rows used in the search, and the most values chosen.
DEEPEST, MOST_ROWS, MOST_CHOSEN = 30, 5000, 8
#: The false-positive rate of choosing a lagged value.
FALSE_CHOICES = 0.01
#: In nats. Leaving out a value that adds less could cause no notable spurious transfer entropy.
LEAST_GAIN = 0.004
#: And it must add this much more for each share of the rows that lack it, and would be lost.
ROW_COST = 0.1
#: Neighbours are sought in no more chosen values than this. The forecast has them all.
MOST_GIVEN = 2
#: The number of basis functions with which a candidate is tested, and fitted once chosen.
TRIED, FITTED = 3, 8


class Lagged(NamedTuple):
    column: Column
    steps: int


@dataclass(frozen=True, eq=False)
class Past:
    """The earlier values to condition on, and the target that goes with them."""

    target: list[Column]
    #: The strongest first, after the target's last value.
    chosen: list[Lagged]
    given: list[Lagged]

    @classmethod
    def fixed(cls, target: list[Column], depth: int) -> "Past":
        chosen = [Lagged(column, steps) for steps in range(1, depth + 1) for column in target]
        return cls(target, chosen, chosen)

    @classmethod
    def choose(
        cls, target: list[Column], given: list[Column], timeline: Timeline, report: Report
    ) -> "Past":
        """Choose lags by forward selection in a smooth regression, from the target's last value.

        A well-forecast target is replaced by its residuals. I(x; y | z) is the same for y less
        any function of z, and neighbours need then not resolve the forecast in many dimensions.
        """
        curves = {column: _basis(column) for column in (*target, *given)}
        last = cls.fixed(target, 1).chosen
        chosen = [*last, *(Lagged(column, 0) for column in given)]
        deepest = min(DEEPEST, max(timeline.length // 8, min(2, timeline.length - 2)))
        every = [Lagged(column, steps) for steps in range(1, deepest + 1) for column in curves]
        search = _ForwardSelection(timeline, curves, target)
        for _ in range(MOST_CHOSEN):
            if not (best := search.best([each for each in every if each not in chosen], chosen)):
                break
            chosen.append(best)
        more = chosen[len(last) + len(given) :]
        errors = [search.error(column, chosen, always=bool(more)) for column in target]
        names = listed(timeline.earlier(*each).name for each in last + more)
        taken = ", and took that forecast from the target" * (errors != target)
        report.note(f"Chose {names} as the past that forecasts the target{taken}; past= fixes it.")
        return cls(errors, last + more, last + more[:MOST_GIVEN])


@dataclass(frozen=True, eq=False)
class _ForwardSelection:
    timeline: Timeline
    curves: dict[Column, Floats]
    target: list[Column]

    def best(self, candidates: list[Lagged], chosen: list[Lagged]) -> Lagged | None:
        """The candidate that best passes a score test: of its linear term, or of all its curves."""
        responses = np.hstack([self._responses(column) for column in self.target])
        rows = self._complete(chosen, responses)
        rows = rows[seeded_rows(len(rows), MOST_ROWS, 0)]
        terms = self._terms(chosen, rows)
        if not (candidates and responses.size) or len(rows) < 3 * terms.shape[1]:
            return None
        errors = residuals(responses[rows], terms)
        errors /= errors.std(axis=0).clip(min=1e-3)
        tried = np.stack([self._at(each, rows)[:, :TRIED] for each in candidates])
        # An interaction with the target's last value, for a memory that another lag switches on.
        tried = np.concatenate([tried, tried[:, :, :1] * terms[:, 1, None]], axis=2)
        lacking = np.isnan(tried[:, :, 0])
        novel = _partialled_out(np.nan_to_num(tried), lacking, terms).transpose(0, 2, 1)
        scores = (novel @ errors) ** 2 / (novel**2 @ errors**2).clip(min=1e-6)
        scores = scores.reshape(len(candidates), -1)
        level = FALSE_CHOICES / (2 * len(candidates))
        margins = np.maximum(
            scores[:, 0] - chdtri(1, level), scores.sum(axis=1) - chdtri(scores.shape[1], level)
        )
        gains = scores.sum(axis=1) / (2 * len(rows))
        margins[gains < LEAST_GAIN + ROW_COST * lacking.mean(axis=1)] = 0
        return candidates[int(margins.argmax())] if margins.max() > 0 else None

    def error(self, column: Column, chosen: list[Lagged], *, always: bool) -> Column:
        """The forecast's residuals. Unless ``always``, the column itself if R² is under ½."""
        scores = self.curves[column][:-1, :1]
        rows = self._complete(chosen, scores)
        terms = self._terms(chosen, rows)
        if not is_quantity(column) or len(rows) < 3 * terms.shape[1]:
            return column
        errors = np.full(len(scores), np.nan)
        errors[rows] = residuals(scores[rows, 0], terms)
        if not always and errors[rows].var() > scores[rows].var() / 2:
            return column
        return Column(f"{column.name} less its forecast", "number", errors)

    def _responses(self, column: Column) -> Floats:
        """The regression's responses: a number's score and spread, or the commonest classes."""
        curves = self.curves[column][:-1, : TRIED if column.has_levels else 2]
        return np.asarray(curves[:, np.nanstd(curves, axis=0) > 0])

    def _complete(self, chosen: list[Lagged], responses: Floats) -> Ints:
        rows = np.arange(len(responses))
        firsts = [self._at(each, rows)[:, :1] for each in chosen]
        return np.flatnonzero(~np.isnan(np.hstack([responses, *firsts])).any(axis=1))

    def _terms(self, chosen: Sequence[Lagged], rows: Ints) -> Floats:
        """The design matrix: an intercept, each value's curves, and its product with the first."""
        first, *rest = (self._at(each, rows) for each in chosen)
        count = FITTED if len(rows) > 20 * FITTED * len(chosen) else TRIED
        products = [first[:, :1] * each[:, :1] for each in rest]
        return np.hstack(
            [np.ones((len(rows), 1)), *(c[:, :count] for c in (first, *rest)), *products]
        )

    def _at(self, value: Lagged, rows: Ints) -> Floats:
        return self.curves[value.column][self.timeline.before(value.steps)[rows]]


def _partialled_out(tried: Floats, lacking: Bools, terms: Floats) -> Floats:
    """Partial the terms out of each candidate's basis functions, on the rows that have it."""
    whole = terms.T @ terms + 1e-6 * np.eye(terms.shape[1])
    squares = [whole - terms[rows].T @ terms[rows] for rows in lacking]
    weights = np.linalg.solve(squares, terms.T @ tried)
    return np.asarray((tried - terms @ weights) * ~lacking[:, :, None])


def _basis(column: Column) -> Floats:
    """Basis functions: the normal score and cosines of the rank, or the commonest classes.

    A last row of NaN stands for a step that is absent.
    """
    values = pd.Series(np.append(column.values, np.nan))
    if column.has_levels or values.nunique() <= 2:
        common = values.value_counts().index[:FITTED][:-1].to_numpy()
        curves = np.zeros((len(values), FITTED))
        curves[:, : len(common)] = values.to_numpy()[:, None] == common
        curves[values.isna()] = np.nan
        return np.asarray(curves - np.nanmean(curves, axis=0))
    shares = (values.rank() / (values.count() + 1)).to_numpy()[:, None]
    return np.hstack([ndtri(shares), np.cos(np.pi * shares * np.arange(2, FITTED + 1))])
